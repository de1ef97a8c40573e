#include "report/publish/summary_file.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "measure/accept.h"
#include "report/comparison/text.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "report/publish/forge/forge.h"

#define FILE_NAME "summary.md"
#define MARK "<!-- sweepdiff summary"

/* The gravest first. */
enum grade {
    GRADE_ERROR,
    GRADE_REGRESSION,
    GRADE_UNDECIDED,
    GRADE_INCOMPLETE,
    GRADE_ACCEPTED,
    GRADE_PASS,
    GRADE_NEW,
    GRADE_COUNT
};

static const struct {
    const char *word;
    const char *deed; /* of so many tests */
} grades[GRADE_COUNT] = {
    [GRADE_ERROR] = {"ERROR", "gave no verdict"},
    [GRADE_REGRESSION] = {"REGRESSION", "regressed"},
    [GRADE_UNDECIDED] = {"UNDECIDED", "did not rule a regression out"},
    [GRADE_INCOMPLETE] = {"INCOMPLETE", "had invalid or missing data"},
    [GRADE_ACCEPTED] = {"ACCEPTED", "got slower on purpose"},
    [GRADE_PASS] = {"PASS", "passed"},
    [GRADE_NEW] = {"NEW", "had no baseline"},
};

struct summary_entry {
    enum grade grade;
    const char *title; /* these two are plain text; the title may be NULL */
    const char *headline;
    const char *details; /* Markdown */
};

static int read_summary(struct stored_summary *out, struct arena *arena, struct error *err)
{
    struct buffer bytes = {0};
    const int rc = fs_read(&bytes, out->path, err);
    const char *text = buffer_finish(&bytes, arena);
    if (rc < 0)
        return rc;
    text += text_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
    const char *end = strstr(text, "-->");
    if (!text_starts_with(text, MARK) || !end)
        return error_set(err, ERR_INPUT, "it does not start with '" MARK "'", NULL,
                         "'%s' is not sweepdiff's", out->path);
    text += strlen(MARK);
    strlist_split(&out->commits, arena, arena_strndup(arena, text, (size_t)(end - text)), " ");
    end += strlen("-->");
    out->markdown = end + strspn(end, "\r\n");
    return 0;
}

int summary_file_read(struct stored_summary *out, struct arena *arena, const char *dir,
                      struct error *err)
{
    *out = (struct stored_summary){.path = fs_join(arena, dir, FILE_NAME)};
    const int rc = read_summary(out, arena, err);
    if (rc < 0)
        error_hint(err, "name the folder that 'sweepdiff compare' or 'diff' had as --out-dir");
    return rc;
}

static bool is_ours(struct arena *arena, const char *dir)
{
    struct stored_summary summary;
    return fs_is_file(fs_join(arena, dir, FILE_NAME)) &&
           summary_file_read(&summary, arena, dir, ERROR_IGNORED) == 0;
}

int summary_file_clear(const struct summary_file *file, struct error *err)
{
    SCOPED(arena) arena = {0};
    return file->dir && is_ours(&arena, file->dir)
               ? fs_remove(fs_join(&arena, file->dir, FILE_NAME), err)
               : 0;
}

void summary_file_set_sides(struct summary_file *file, const struct subject sides[SIDE_COUNT],
                            bool dirty)
{
    struct arena *arena = &file->arena;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        file->sides[side] =
            arena_printf(arena, "%.12s %s%s", sides[side].commit.id, sides[side].commit.subject,
                         dirty && side == SIDE_CURRENT ? ", with uncommitted edits" : "");
    const struct commit *current = &sides[SIDE_CURRENT].commit;
    strlist_push(&file->commits, arena, dirty ? "uncommitted" : arena_strdup(arena, current->id));
    /* A forge has the pull request measured as merged into its target. */
    for (size_t i = 1; !dirty && i < current->parents.count; i++)
        strlist_push(&file->commits, arena, arena_strdup(arena, current->parents.items[i]));
}

static void add_entry(struct summary_file *file, struct summary_entry entry)
{
    struct arena *arena = &file->arena;
    entry.title = entry.title ? arena_strdup(arena, entry.title) : NULL;
    entry.headline = arena_strdup(arena, entry.headline);
    entry.details = arena_strdup(arena, entry.details);
    *ARENA_PUSH(arena, file->entries, file->count) = entry;
}

/* The test's name as one word of a trailer, where it is a glob. */
static const char *trailer_name(struct arena *arena, const char *name)
{
    struct buffer glob = {0};
    for (; *name; name++) {
        const bool is_plain = isalnum((unsigned char)*name) || strchr("_-./:+", *name);
        if (is_plain || !text_ends_with(buffer_text(&glob), "*"))
            buffer_putc(&glob, (char)(is_plain ? *name : '*'));
    }
    return buffer_finish(&glob, arena);
}

/* The next job measures again, so the limit covers each point's whole interval. */
static void add_trailer(struct summary_file *file, const struct comparison *comparison)
{
    const struct verdict *verdict = &comparison->verdict;
    double limit = 0;
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++)
        if (point->status == POINT_REGRESSION && isfinite(point->worse))
            limit =
                fmax(limit, isfinite(point->high) ? fmax(point->high, point->worse) : point->worse);
    if (limit > 0 && (comparison->experiment || comparison->shards) && !comparison->foreign)
        strlist_pushf(&file->trailers, &file->arena, ACCEPT_TRAILER ": %s %.0f%%",
                      trailer_name(&file->arena, comparison->settings->name),
                      floor(100 * limit + 1e-3) + 1);
}

/* What a pass leaves unsaid, or "". */
static const char *gaps_of(struct arena *arena, const struct comparison *comparison, bool is_flawed)
{
    const size_t *counts = comparison->verdict.counts;
    struct buffer text = {0};
    if (counts[POINT_INVALID])
        buffer_printf(&text, "; %zu point%s had no usable number", counts[POINT_INVALID],
                      text_plural(counts[POINT_INVALID]));
    if (counts[POINT_MISSING] && !(comparison->settings->rule.fail_on & FAIL_ON_MISSING))
        buffer_printf(&text, "; %zu point%s of the baseline went missing", counts[POINT_MISSING],
                      text_plural(counts[POINT_MISSING]));
    if (is_flawed)
        buffer_puts(&text, "; the current side's numbers fail their checks");
    return buffer_finish(&text, arena);
}

static enum grade grade_of(const struct comparison *comparison, bool has_gaps)
{
    enum tone tone = TONE_PLAIN;
    if (comparison->foreign)
        return GRADE_ERROR;
    if (text_equal(wording_banner(&tone, comparison), grades[GRADE_UNDECIDED].word))
        return GRADE_UNDECIDED;
    if (comparison->verdict.fails)
        return GRADE_REGRESSION;
    if (has_gaps || tone != TONE_GOOD)
        return GRADE_INCOMPLETE;
    return comparison->verdict.counts[POINT_ACCEPTED] ? GRADE_ACCEPTED : GRADE_PASS;
}

void summary_file_add(struct summary_file *file, const struct comparison *comparison,
                      bool is_flawed)
{
    if (!file->dir)
        return;
    SCOPED(arena) arena = {0};
    SCOPED(buffer) details = {0};
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!file->sides[side])
            file->sides[side] = arena_strdup(&file->arena, wording_side(&arena, comparison, side));
    markdown_findings(&details, comparison);
    const char *gaps = gaps_of(&arena, comparison, is_flawed);
    add_entry(file, (struct summary_entry){
                        .grade = grade_of(comparison, *gaps),
                        .title = wording_title(&arena, comparison),
                        .headline = arena_printf(&arena, "%s%s",
                                                 wording_headline(&arena, comparison), gaps),
                        .details = buffer_text(&details)});
    add_trailer(file, comparison);
}

/* The log is left out: a CI job hides its secrets in logs, but not in comments. */
void summary_file_add_error(struct summary_file *file, const char *test, const struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) details = {0};
    if (err->cause[0])
        buffer_printf(&details, "\n- **cause**: %s", escape_markdown(&arena, err->cause));
    if (err->hint[0])
        buffer_printf(&details, "\n- **next**: %s", escape_markdown(&arena, err->hint));
    buffer_puts(&details, details.size ? "\n" : "");
    add_entry(file, (struct summary_entry){GRADE_ERROR, test, err->what, buffer_text(&details)});
}

void summary_file_add_absent(struct summary_file *file, const char *test, enum side side)
{
    add_entry(file,
              (struct summary_entry){side == SIDE_BASELINE ? GRADE_NEW : GRADE_INCOMPLETE, test,
                                     side == SIDE_BASELINE ? "the baseline does not have it"
                                                           : "the current side no longer has it",
                                     ""});
}

/* The entries, by grade and then in the order in which they came. */
static struct summary_entry *sorted_entries(struct summary_file *file)
{
    struct summary_entry *sorted = arena_alloc(&file->arena, file->count, sizeof *sorted);
    size_t count = 0;
    for (enum grade grade = 0; grade < GRADE_COUNT; grade++)
        for (size_t i = 0; i < file->count; i++)
            if (file->entries[i].grade == grade)
                sorted[count++] = file->entries[i];
    return sorted;
}

static const char *heading_of(struct arena *arena, const struct summary_entry *entry)
{
    return arena_printf(arena, "%s%s%s", entry->title ? entry->title : "", entry->title ? ": " : "",
                        entry->headline);
}

/* "of 4 tests, 1 regressed, 3 passed". */
static const char *tally(struct summary_file *file)
{
    size_t counts[GRADE_COUNT] = {0};
    for (size_t i = 0; i < file->count; i++)
        counts[file->entries[i].grade]++;
    if (counts[GRADE_PASS] == file->count)
        return arena_printf(&file->arena, "no regression in %zu tests", file->count);
    struct buffer text = {0};
    buffer_printf(&text, "of %zu tests", file->count);
    for (enum grade grade = 0; grade < GRADE_COUNT; grade++)
        if (counts[grade])
            buffer_printf(&text, ", %zu %s", counts[grade], grades[grade].deed);
    return buffer_finish(&text, &file->arena);
}

static void put_overview(struct buffer *out, struct summary_file *file,
                         const struct summary_entry *entries)
{
    struct grid grid = {.arena = &file->arena};
    grid_add_column(&grid, "verdict", false);
    grid_add_column(&grid, "test", false);
    grid_add_column(&grid, "result", false);
    for (const struct summary_entry *entry = entries; entry < entries + file->count; entry++) {
        grid_add_row(&grid, TONE_PLAIN);
        grid_add_cell(&grid, grades[entry->grade].word);
        grid_add_cell(&grid, entry->title);
        grid_add_cell(&grid, entry->headline);
    }
    buffer_putc(out, '\n');
    grid_draw_markdown(out, &grid);
}

static void put_details(struct buffer *out, struct summary_file *file,
                        const struct summary_entry *entries)
{
    bool is_folded = false;
    for (const struct summary_entry *entry = entries; entry < entries + file->count; entry++) {
        if (!*entry->details)
            continue;
        if (entry->grade == GRADE_PASS && !is_folded)
            buffer_puts(out, "\n<details>\n<summary>What passed</summary>\n");
        is_folded = entry->grade == GRADE_PASS;
        if (file->count > 1)
            buffer_printf(
                out, "\n### %s: %s\n", grades[entry->grade].word,
                escape_markdown(&file->arena, entry->title ? entry->title : entry->headline));
        buffer_puts(out, entry->details);
    }
    buffer_puts(out, is_folded ? "\n</details>\n" : "");
}

/* What a cut must not lose comes first. */
static void put_summary(struct buffer *out, struct summary_file *file, bool is_aborted)
{
    struct arena *arena = &file->arena;
    const struct summary_entry *entries = sorted_entries(file);
    const char *job_head = forge_find_job(arena).head;
    if (job_head && !job_head[strspn(job_head, "0123456789abcdef")])
        strlist_add(&file->commits, arena, job_head);
    buffer_printf(out, MARK "%s%s -->\n", file->commits.count ? " " : "",
                  strlist_join(&file->commits, arena, " "));
    const char *headline = is_aborted         ? file->entries[file->count - 1].headline
                           : file->count == 1 ? heading_of(arena, entries)
                                              : tally(file);
    buffer_printf(out, "## %s: %s\n", grades[entries->grade].word,
                  escape_markdown(arena, headline));
    for (enum side side = 0; side < SIDE_COUNT && file->sides[side]; side++)
        buffer_printf(out, "%s- **%s**: %s\n", side ? "" : "\n", side_name(side),
                      escape_markdown(arena, file->sides[side]));
    if (file->count > 1)
        put_overview(out, file, entries);
    if (file->trailers.count)
        buffer_printf(out,
                      "\nIf the slowdown is intended, add this to the message of any commit of the "
                      "change:\n\n```\n%s\n```\n",
                      strlist_join(&file->trailers, arena, "\n"));
    put_details(out, file, entries);
}

void summary_file_write(struct summary_file *file, const struct error *ending,
                        const struct observer *observer)
{
    if (file->dir && ending)
        summary_file_add_error(file, NULL, ending);
    if (!file->dir || !file->count)
        return;
    const char *path = fs_join(&file->arena, file->dir, FILE_NAME);
    if (fs_exists(path) && !is_ours(&file->arena, file->dir)) {
        observer_note(observer, "'%s' is not sweepdiff's, so no summary is written over it", path);
        return;
    }
    SCOPED(buffer) text = {0};
    put_summary(&text, file, ending != NULL);
    struct error failure;
    if (fs_write(path, text.data, text.size, 0, &failure) < 0)
        observer_note(observer, "%s: %s", failure.what, failure.cause);
}

void summary_file_free(struct summary_file *file)
{
    arena_free(&file->arena);
}
