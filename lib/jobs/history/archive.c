#include "jobs/history/archive.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/parallel.h"
#include "base/text.h"
#include "jobs/history/link.h"
#include "jobs/history/series/changepoint.h"
#include "jobs/history/steps.h"
#include "jobs/sweep/chip_survey.h"
#include "jobs/sweep/review.h"
#include "results/tensix/chips.h"
#include "stats/median.h"
#include "stats/pace.h"

enum { NIGHTS_A_BATCH = 4, MOST_STRAYS_NAMED = 5 };

struct night {
    const char *name;
    const char *path;
    struct table_list tables;
    struct chip_survey chips;
    struct arena arena;
    struct pairing *pairing; /* NULL when it cannot be read, or paired */
    bool is_unpaced;         /* a timed command had other iterations than in the night before */
    int rc;                  /* of reading it */
    struct error err;        /* why not */
};

struct earlier_night {
    struct table_list tables;
    unsigned chips;
};

struct holding {
    size_t until;  /* the last entry that holds the series, with a number or not */
    unsigned chip; /* that its row names, or 0 */
};

struct archive {
    struct history *history;
    struct night batch[NIGHTS_A_BATCH];
    struct earlier_night *earlier; /* each chip's last night that could be read, oldest first */
    size_t earlier_count;
    const char *last_unpaced; /* the name of the last such night, or NULL */
    size_t unpaced_in_a_row;  /* up to the latest night */
    struct error unpaced;
    struct holding *held; /* by series */
    size_t held_count;
    unsigned *entry_chips;
    size_t entry_chip_count;
    struct strlist strays;
    struct settings settings; /* the history's, whose rule learns the chip */
    struct chip_survey chips; /* of the nights so far */
    const char *unlabelled;   /* one of them whose rows name no chip, or NULL */
};

/* A link such as "latest" would count its night twice. */
static bool names_another_entry(struct arena *arena, const char *dir, const char *name)
{
    const char *target = fs_resolve(arena, fs_join(arena, dir, name));
    return text_equal(fs_parent(arena, target), fs_resolve(arena, dir)) &&
           !text_equal(fs_base_name(target), name) && fs_base_name(target)[0] != '.';
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static int list_nights(struct strlist *out, struct archive *archive, struct error *err)
{
    struct arena *arena = &archive->history->arena;
    const char *dir = archive->history->label;
    if (fs_is_file(dir))
        return error_set(err, ERR_INPUT, "it is a file",
                         "give a folder that has one file or folder of results for each night",
                         "cannot read the archive '%s'", dir);
    struct strlist names = {0};
    const int rc = fs_list(&names, arena, dir, err);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *path = fs_join(arena, dir, name);
        if (name[0] == '.' || text_starts_with(name, "history_report."))
            continue;
        const bool special = !fs_is_dir(path) && (!fs_is_file(path) || read_passes_over(name));
        strlist_push(special || names_another_entry(arena, dir, name) ? &archive->strays : out,
                     arena, name);
    }
    if (out->count)
        qsort((void *)out->items, out->count, sizeof *out->items, compare_names);
    return rc;
}

static int read_night(void *context, size_t index, struct error *err)
{
    struct archive *archive = context;
    struct night *night = &archive->batch[index];
    struct read_options options = archive->history->settings->read;
    options.skip_carried = true;
    night->rc = read_all(&night->tables, night->path, &options, &night->err);
    const char *given = archive->settings.arch;
    if (night->rc == 0)
        night->rc = chip_survey_files(&night->chips, &night->arena, &night->tables, night->path,
                                      given, &night->err);
    /* Some other night's rows may name the chip. */
    night->chips.by_row |= chips_of_label(given) != 0;
    if (night->rc == 0)
        night->rc = chip_survey_label(&night->chips, &night->tables, given, &night->err);
    *err = night->err;
    /* Neither is the night's fault. */
    return night->rc == ERR_INTERRUPTED || night->rc == ERR_NO_PROGRAM ? night->rc : 0;
}

static struct run_set runs_of(const struct table_list *list)
{
    return (struct run_set){(const struct table *const *)list->items, list->count, list->count};
}

/* An archive may give each chip its own file for a night. No chip at all may be any. */
static bool share_a_chip(unsigned a, unsigned b)
{
    return !a || !b || a & b;
}

/* Leaves the reason in the night's error. */
static bool is_unpaced(struct night *night, const struct run_set sides[SIDE_COUNT],
                       const struct rule *rule)
{
    struct verdict verdict = {0};
    const bool is_refused =
        pace_varies(sides) &&
        verdict_judge(&verdict, night->pairing, rule, (struct procedure){0}, ERROR_IGNORED) == 0 &&
        pace_check(&(struct strlist){0}, &night->arena, &verdict, sides, &night->err) < 0;
    verdict_free(&verdict);
    return is_refused;
}

/* Each night is paired with its chip's last, so that it is checked and joined as `diff` would. */
static int pair_night(void *context, size_t index, struct error *err)
{
    (void)err;
    struct archive *archive = context;
    struct night *night = &archive->batch[index];
    if (night->rc < 0)
        return 0;
    const struct table_list *before = &night->tables;
    for (size_t i = 0; i < archive->earlier_count; i++)
        if (share_a_chip(archive->earlier[i].chips, night->chips.chips))
            before = &archive->earlier[i].tables;
    for (const struct night *other = archive->batch; other < night; other++)
        if (other->rc == 0 && share_a_chip(other->chips.chips, night->chips.chips))
            before = &other->tables;
    const struct run_set sides[SIDE_COUNT] = {runs_of(before), runs_of(&night->tables)};
    if (pairing_build(&night->pairing, sides, &archive->history->settings->aliases, &night->err) <
        0)
        night->pairing = NULL;
    night->is_unpaced = night->pairing && is_unpaced(night, sides, &archive->settings.rule);
    return 0;
}

static void take_values(struct archive *archive, const struct pairing *pairing, size_t entry)
{
    struct history *history = archive->history;
    struct history_link link;
    struct history_values values = {0};
    history_link_open(&link, history, pairing);
    for (uint32_t row = 0; row < pairing_rows(pairing); row++) {
        for (uint32_t metric = 0; metric < pairing_metrics(pairing); metric++) {
            const struct point_id point = {row, metric};
            const struct median median = median_of_point(pairing, point, SIDE_CURRENT);
            if (link.metrics[metric] == KEY_NONE || !median.samples)
                continue;
            const uint32_t series = history_link_series(&link, point);
            if (series == archive->held_count)
                ARENA_PUSH(&history->arena, archive->held, archive->held_count)->chip =
                    chips_of_label(pairing_arch(pairing, row));
            archive->held[series].until = entry;
            history_values_set(&values, series, median.value);
        }
    }
    history_values_keep(history, entry, &values);
    free(values.items);
    history_link_close(&link);
}

/* An unreadable file is a lost night if it is named like a result, or like the night before it. */
static bool is_lost_night(const struct history *history, const struct night *night)
{
    static const char *const kinds[] = {".csv", ".tsv", ".json", ".parquet"};
    bool lost = fs_is_dir(night->path);
    const char *extension = strrchr(night->name, '.');
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        lost = lost || text_equal(extension, kinds[i]);
    if (lost || !history->entry_count)
        return lost;
    const char *before = history->entries[history->entry_count - 1].commit.id;
    return before[0] == night->name[0] && text_equal(extension, strrchr(before, '.'));
}

/* A series keeps the threshold that it gets in its first night. */
static int learn_chips(struct archive *archive, const struct night *night, struct error *err)
{
    struct history *history = archive->history;
    struct arena *arena = &history->arena;
    struct rule *rule = &archive->settings.rule;
    struct chip_survey own = night->chips;
    own.unknown = own.unknown ? night->name : NULL;
    own.spelling = NULL;
    chip_survey_join(&archive->chips, &own);
    archive->unlabelled = own.by_row ? archive->unlabelled : night->name;
    if (archive->unlabelled && chips_are_several(archive->chips.chips))
        return error_set(err, ERR_INPUT,
                         arena_printf(arena,
                                      "its nights are from %s, and the rows of '%s' name no chip",
                                      chips_list(arena, archive->chips.chips), archive->unlabelled),
                         "choose one with --arch",
                         "cannot tell the chips of the archive '%s' apart", history->label);
    /* Once a point has had the strictest threshold, the report must go on saying so. */
    if (history->distinct && rule_lacks_chip(rule))
        return 0;
    const char *note = chip_survey_settle(rule, arena, &archive->chips, archive->settings.arch);
    note = note ? note : rule_chip_note(arena, rule);
    if (note)
        strlist_add(&history->notes, arena, note);
    return 0;
}

static int add_night(struct archive *archive, const struct night *night, struct error *err)
{
    struct history *history = archive->history;
    struct arena *arena = &history->arena;
    if (night->rc == ERR_OTHER_ARCH)
        return 0;
    if (night->rc < 0 && !is_lost_night(history, night)) {
        strlist_push(&archive->strays, arena, night->name);
        return 0;
    }
    const size_t index = history->entry_count;
    struct history_entry *entry = ARENA_PUSH(arena, history->entries, history->entry_count);
    *entry = (struct history_entry){.commit.id = night->name};
    *ARENA_PUSH(arena, archive->entry_chips, archive->entry_chip_count) = night->chips.chips;
    if (night->rc < 0) {
        entry->gap = arena_strdup(arena, night->err.cause[0] ? night->err.cause : night->err.what);
        return 0;
    }

    if (!night->pairing) {
        *err = night->err;
        return error_wrap(err, ERR_INPUT, "cannot add the night '%s' to those before it",
                          night->name);
    }
    const int rc = learn_chips(archive, night, err);
    if (rc < 0)
        return rc;
    take_values(archive, night->pairing, index);
    for (size_t i = 0; i < night->tables.count; i++)
        history->has_model_files |= sweep_review_is_model(night->tables.items[i]);
    history_add_notes(history, pairing_notes(night->pairing));
    archive->unpaced_in_a_row = night->is_unpaced ? archive->unpaced_in_a_row + 1 : 0;
    if (night->is_unpaced) {
        archive->last_unpaced = night->name;
        archive->unpaced = night->err;
    }
    history->distinct++;
    return 0;
}

static void keep_night(struct archive *archive, const struct night *night)
{
    const unsigned chips = night->chips.chips;
    size_t kept = 0;
    for (size_t i = 0; i < archive->earlier_count; i++) {
        if (chips && archive->earlier[i].chips & ~chips)
            archive->earlier[kept++] = archive->earlier[i];
        else
            table_list_free(&archive->earlier[i].tables);
    }
    archive->earlier[kept] = (struct earlier_night){night->tables, chips};
    archive->earlier_count = kept + 1;
}

/* Keeps only the tables that later nights are paired with. */
static void clear_batch(struct archive *archive, size_t count)
{
    for (struct night *night = archive->batch; night < archive->batch + count; night++)
        if (night->pairing)
            pairing_free(night->pairing);
    for (struct night *night = archive->batch; night < archive->batch + count; night++) {
        arena_free(&night->arena);
        if (night->rc < 0)
            table_list_free(&night->tables);
        else
            keep_night(archive, night);
    }
}

/* One change is taken for a new fixed number. Refusing that would close the archive for good. */
static int check_pace(struct archive *archive, struct error *err)
{
    struct history *history = archive->history;
    if (archive->unpaced_in_a_row >= (history->distinct > 2 ? 2 : 1)) {
        *err = archive->unpaced;
        return error_wrap(err, ERR_INPUT, "cannot judge the latest nights of '%s'", history->label);
    }
    if (archive->last_unpaced)
        strlist_pushf(&history->notes, &history->arena,
                      "a command that is measured whole had other numbers of iterations before the "
                      "night '%s', so until then its figures need not follow its code",
                      archive->last_unpaced);
    return 0;
}

static int read_nights(struct archive *archive, const struct strlist *names, struct error *err)
{
    struct history *history = archive->history;
    struct error first_failure = {0};
    archive->earlier = arena_alloc(&history->arena, names->count, sizeof *archive->earlier);
    int rc = 0;
    for (size_t done = 0; rc == 0 && done < names->count; done += NIGHTS_A_BATCH) {
        const size_t left = names->count - done;
        const size_t count = left < NIGHTS_A_BATCH ? left : NIGHTS_A_BATCH;
        for (size_t i = 0; i < count; i++)
            archive->batch[i] = (struct night){
                .name = names->items[done + i],
                .path = fs_join(&history->arena, history->label, names->items[done + i])};
        rc = parallel_for(count, 0, read_night, archive, NULL, err);
        if (rc == 0)
            rc = parallel_for(count, 0, pair_night, archive, NULL, err);
        for (size_t i = 0; i < count; i++) {
            if (archive->batch[i].rc < 0 && !first_failure.what[0])
                first_failure = archive->batch[i].err;
            rc = rc < 0 ? rc : add_night(archive, &archive->batch[i], err);
        }
        clear_batch(archive, count);
    }
    for (size_t i = 0; i < archive->earlier_count; i++)
        table_list_free(&archive->earlier[i].tables);
    if (rc < 0 || history->distinct >= 2)
        return rc < 0 ? rc : check_pace(archive, err);
    if (!first_failure.what[0])
        return error_set(err, ERR_INPUT, history->distinct ? "it has one" : "it has none",
                         "each file or folder in it is one night, in the order of their names",
                         "the archive '%s' needs at least two nights", history->label);
    *err = first_failure;
    return error_wrap(err, ERR_INPUT, "the archive '%s' has fewer than two nights that can be read",
                      history->label);
}

/* The nearest night of `chip` on that side of `entry`, or entry_count. */
static size_t next_night(const struct archive *archive, size_t entry, unsigned chip, bool forwards)
{
    const struct history *history = archive->history;
    while (forwards ? ++entry < history->entry_count : entry-- > 0)
        if (!history->entries[entry].gap && share_a_chip(archive->entry_chips[entry], chip))
            return entry;
    return history->entry_count;
}

/* Whether some chip has had two nights after `entry`. */
static bool has_gone_on(const struct archive *archive, size_t entry)
{
    const size_t none = archive->history->entry_count;
    while ((entry = next_night(archive, entry, 0, true)) != none)
        if (next_night(archive, entry, archive->entry_chips[entry], true) != none)
            return true;
    return false;
}

/* A point that misses some nights and comes back has neither vanished nor appeared. Returns whether
 * the series has two numbers. */
static bool add_ends(struct archive *archive, uint32_t series)
{
    struct history *history = archive->history;
    const struct holding held = archive->held[series];
    const size_t none = history->entry_count;
    size_t first = 0;
    size_t last = held.until;
    while (first <= last && isnan(history_value(history, first, series)))
        first++;
    if (first > last || history->series[series].ignored)
        return false;
    while (isnan(history_value(history, last, series)))
        last--;
    const size_t before = next_night(archive, first, held.chip, false);
    if (before != none)
        history_add_move(
            history,
            (struct change){
                .kind = CHANGE_APPEARED, .at = first, .from = history->entries[before].commit.id},
            (struct move){
                .series = series, .before = NAN, .after = history_value(history, first, series)});
    const bool has_failed =
        last < held.until && next_night(archive, held.until, held.chip, true) == none;
    size_t after = next_night(archive, last, held.chip, true);
    if (after == none && has_gone_on(archive, last))
        after = next_night(archive, last, 0, true);
    if (after != none)
        history_add_move(history,
                         (struct change){.kind = has_failed ? CHANGE_FAILED : CHANGE_VANISHED,
                                         .at = after,
                                         .from = history->entries[last].commit.id},
                         (struct move){.series = series,
                                       .before = history_value(history, last, series),
                                       .after = NAN});
    return first < last || has_failed;
}

static void add_notes(struct archive *archive)
{
    struct history *history = archive->history;
    struct arena *arena = &history->arena;
    struct strlist named = archive->strays;
    named.count = named.count < MOST_STRAYS_NAMED ? named.count : MOST_STRAYS_NAMED;
    const size_t more = archive->strays.count - named.count;
    if (named.count)
        strlist_pushf(&history->notes, arena, "left out, as not a night of results: %s%s",
                      strlist_join(&named, arena, ", "),
                      more ? arena_printf(arena, " and %zu more", more) : "");
    if (history->distinct < CHANGEPOINT_FEWEST_VALUES)
        strlist_pushf(&history->notes, arena,
                      "with fewer than %d nights a step can only be suspected; 'sweepdiff diff' "
                      "judges two of them by the plain rule",
                      CHANGEPOINT_FEWEST_VALUES);
}

int history_of_archive(struct history *out, const struct settings *settings, const char *dir,
                       const struct observer *observer, struct error *err)
{
    *out = (struct history){.settings = settings, .label = dir};
    struct archive *archive = arena_alloc(&out->arena, 1, sizeof *archive);
    struct strlist names = {0};
    archive->history = out;
    archive->settings = *settings;
    out->settings = &archive->settings;
    int rc = read_check_options(&settings->read, err);
    if (rc == 0)
        rc = chip_survey_check(settings->arch, err);
    if (rc == 0)
        rc = list_nights(&names, archive, err);
    if (rc == 0)
        rc = read_nights(archive, &names, err);
    if (rc == 0)
        rc = history_find_steps(out, observer, err);
    if (rc < 0)
        return rc;

    size_t judged = 0;
    for (uint32_t series = 0; series < out->series_count; series++)
        judged += add_ends(archive, series);
    if (!judged)
        return error_set(err, ERR_INPUT, "no point that the rule covers has a number in two nights",
                         "check --run-types and --ignore; if a column such as a date changes "
                         "every night, leave it out with --metric COLUMN:ignore",
                         "the nights of '%s' have no point in common", dir);
    add_notes(archive);
    history_finish(out);
    return 0;
}
