/* Finding every step at which some points got worse, along a line of commits that is known only by
 * its length and by comparing two of its positions. docs/guide/bisect.md gives the method. */
#ifndef JOBS_BISECT_SEARCH_H
#define JOBS_BISECT_SEARCH_H

#include "stats/focus.h"
#include "stats/verdict.h"

enum shift { SHIFT_UNKNOWN, SHIFT_NONE, SHIFT_WORSE, SHIFT_BETTER };

/* What one point did between two positions. */
struct reading {
    struct point_id id; /* in the pairing of the two ends */
    struct limits limits;
    enum shift shift; /* unknown when either position has no number for it */
    double from;      /* these two are negated for a metric where more is better */
    double to;
    float low; /* these two as in struct point */
    float high;
    unsigned runs; /* a side */
    bool undecided;
};

struct readings {
    struct reading *items;
    size_t count;
};

/* The change as a fraction of `from`; infinite from zero. */
double reading_worse(const struct reading *reading);
/* What `level` becomes after a change like this one. */
double reading_apply(const struct reading *reading, double level);

bool reading_moved(const struct reading *reading);
/* Whether the runs show some change, be it within the rule. */
bool reading_differs(const struct reading *reading);

/* The regressions of a verdict, worst first. */
struct readings readings_of_regressions(struct arena *arena, const struct verdict *verdict,
                                        const struct rule *rule);
struct readings readings_copy(struct arena *arena, struct readings readings);
struct readings readings_that_got_worse(struct arena *arena, struct readings readings);
void readings_sort_worst_first(struct readings readings);
struct focus readings_focus(struct arena *arena, struct readings readings,
                            const struct pairing *ends);
/* Takes what `verdict` says of the points of `focus`, which was made from these readings. */
void readings_take(struct readings readings, const struct focus *focus,
                   const struct verdict *verdict);

#define SEARCH_NO_PROBE SIZE_MAX

/* On a line that confirms, a stretch is cut in this many before it is called a creep. */
enum { SEARCH_PIECES = 16 };

struct question {
    size_t from;
    size_t to;
    size_t probe; /* whichever of the two is only being tried and may turn out useless */
    bool fresh;   /* the answer must rest on runs that were interleaved */
};

struct positions {
    size_t *items;
    size_t count;
};

struct line {
    size_t count;
    /* Fills in the readings, whose shifts start as unknown. A negative result ends the search. */
    int (*compare)(void *context, struct readings readings, struct question question,
                   struct error *err);
    void *context;
    /* Its answers hold up under noise, so that more questions do not mean more false culprits. */
    bool confirms;
    /* Appends the later positions at which the commit at `at` seems to be taken back. Optional. */
    int (*find_reverts)(void *context, struct positions *out, size_t at, struct error *err);
    /* When this points to true, all answers so far are of a search that a release up to 0.2.0 made,
     * and nothing is asked that it did not ask. Optional. */
    const bool *is_version1;
};

enum step_kind {
    STEP_CULPRIT,
    STEP_UNDONE,    /* a culprit, but the points were later as good as at the start again */
    STEP_RECOVERY,  /* the points got better */
    STEP_CREEP,     /* worse over a stretch in which no one step is */
    STEP_UNDECIDED, /* the runs neither confirm a culprit nor rule it out */
};

/* But for a creep, the two positions are neighbours, or those between them are useless. */
struct step {
    size_t from;
    size_t to;
    enum step_kind kind;
    struct readings readings; /* worst first */
};

struct steps {
    struct step *items; /* in the order of the line */
    size_t count;
};

/* `worse` holds the points that are worse at the line's last position than at its first. The
 * questions depend only on the answers so far, so a search can be replayed. */
int search_line(struct steps *out, struct arena *arena, const struct line *line,
                struct readings worse, struct error *err);

#endif
