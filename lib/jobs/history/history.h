/* One test's results along a line of commits or nights, and where they changed. range.h and
 * archive.h fill one in. It holds a number for each series and distinct input, but no run.
 */
#ifndef JOBS_HISTORY_HISTORY_H
#define JOBS_HISTORY_HISTORY_H

#include "measure/comparison.h"
#include "results/keys.h"

struct history_entry {
    struct commit commit; /* a night of an archive has just its name, as the id */
    const char *gap;      /* why it has no result, or NULL */
    const char *log;      /* tells more about the gap; may be NULL */
    const double *values; /* read with history_value */
    size_t value_count;
    const char *host; /* where it was measured against an earlier entry; may be NULL */
    bool starts_line; /* a gap with values, which do not compare with those before it */
};

struct history_row {
    struct digest key; /* under its newest columns */
    const char *module;
    const char *marker;
    struct strlist configuration; /* a column's name, its cell, the next column's name, ... */
};

/* One point through time. */
struct series {
    uint32_t row;
    uint32_t metric;
    struct limits limits;
    bool ignored;
};

/* The gravest first. */
enum change_kind {
    CHANGE_FAILED,
    CHANGE_REGRESSION,
    CHANGE_SUSPECTED, /* worse, but not confirmed */
    CHANGE_UNDECIDED, /* within the rule, but a regression is not ruled out */
    CHANGE_ACCEPTED,
    CHANGE_IMPROVEMENT,
    CHANGE_SUSPECTED_BETTER, /* better, but not confirmed */
    CHANGE_VANISHED,
    CHANGE_APPEARED,
    CHANGE_KIND_COUNT
};

struct move {
    uint32_t series;
    double before; /* NaN for no number */
    double after;
    /* Between two commits that were measured in pairs: as in struct point. */
    bool has_interval;
    float low;
    float high;
};

struct move history_move_of(uint32_t series, const struct point *point);

/* The points to which one thing happened at one entry. */
struct change {
    enum change_kind kind;
    bool creep;         /* it passed the threshold only in sum */
    size_t at;          /* the entry of the first changed result, or of a creep's last */
    const char *from;   /* the id of the entry that it is held against */
    const char *host;   /* where both were measured; NULL in an archive */
    struct move *moves; /* the largest first */
    size_t count;
    const struct causes *causes; /* of a regression that was profiled; else NULL */
};

struct history {
    struct experiment *experiment; /* NULL for an archive */
    const struct settings *settings;
    const char *label; /* the range or the folder, as it was typed */

    struct history_entry *entries; /* oldest first */
    size_t entry_count;
    size_t distinct;  /* inputs among them */
    size_t same_code; /* commits with new inputs that were not timed, as they run the same code */
    struct history_row *rows;
    size_t row_count;
    struct metric *metrics;
    size_t metric_count;
    struct series *series;
    size_t series_count;
    struct change *changes; /* by entry, once history_finish was called */
    size_t change_count;

    bool is_cached;       /* it has only what the store held, so a gap may hide anything */
    bool has_model_files; /* some night of an archive holds the model's cycles */
    bool fails;
    size_t undecided;       /* series with a change that is undecided, or suspected and worse */
    const char *no_verdict; /* why nothing could be compared, or NULL */
    /* Of the night that reached the tip, when tonight has nothing new; else NULL. */
    const char *last_verdict;
    const char *last_report;
    size_t planned; /* runs */
    size_t measured;
    size_t reused;
    struct strlist hosts;
    struct key_set machines; /* several may have one host's name */
    struct strlist notes;

    struct key_set row_keys;
    uint32_t *row_of_key;
    struct key_set series_keys;
    struct key_set change_keys;
    struct strlist column_names;
    struct arena arena;
};

/* NaN where the series has no number. */
double history_value(const struct history *history, size_t entry, size_t series);

/* Numbers by series, on the heap, that grow as series are found. Start from {0}, and free `items`.
 */
struct history_values {
    double *items;
    size_t room;
};

void history_values_set(struct history_values *values, uint32_t series, double value);
/* Gives the entry a copy. */
void history_values_keep(struct history *history, size_t entry,
                         const struct history_values *values);

/* Adds a move to the change with the kind, `creep`, `at` and `from` of `like`, making it if new. */
void history_add_move(struct history *history, struct change like, struct move move);
/* Keeps each different note once, up to a limit. */
void history_add_notes(struct history *history, const struct strlist *notes);
void history_add_notes_of(struct history *history, struct comparison *comparison);
/* Puts the changes and their moves in order, and sets `fails` and `undecided`. */
void history_finish(struct history *history);

/* CHANGE_KIND_COUNT for a status that is no change. */
enum change_kind history_kind_of(enum point_status status);

size_t history_gaps(const struct history *history);
/* Whether the store lacked some of it. */
bool history_is_incomplete(const struct history *history);

bool history_kind_is_undecided(enum change_kind kind);

bool history_is_worse(const struct history *history, const struct move *move);
/* Whether it passes the rule's limits, in either direction. */
bool history_is_over(const struct history *history, struct move move);
/* How far it went either way, as a part of where it began; 0 without two numbers. */
double history_move_size(const struct move *move);

void history_free(struct history *history);

#endif
