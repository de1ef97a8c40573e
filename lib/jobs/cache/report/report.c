#include "jobs/cache/report/report.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "report/draw/grid.h"
#include "report/draw/json.h"

enum { MOST_FLAWS_SHOWN = 20 };

static const char *size_words(struct arena *arena, uint64_t bytes)
{
    return wording_amount(arena, (double)bytes, "B");
}

static const char *age_words(struct arena *arena, double time)
{
    return arena_printf(arena, "%s ago",
                        text_from_seconds(arena, ceil(fmax(clock_wall() - time, 1))));
}

static json_t *new_object(const struct cache_page *page, const char *verdict)
{
    json_t *object = report_json_new(verdict);
    json_set_text(object, "home", page->home->dir);
    return object;
}

static struct tally total_of(const struct tally tallies[ITEM_KIND_COUNT])
{
    struct tally total = {0};
    for (enum item_kind kind = 0; kind < ITEM_KIND_COUNT; kind++)
        total =
            (struct tally){total.count + tallies[kind].count, total.bytes + tallies[kind].bytes};
    return total;
}

static json_t *tallies_json(const struct tally tallies[ITEM_KIND_COUNT])
{
    json_t *object = json_object();
    for (enum item_kind kind = 0; kind < ITEM_KIND_COUNT; kind++)
        json_object_set_new(object, item_kind_info(kind)->name,
                            json_pack("{s:I, s:I}", "count", (json_int_t)tallies[kind].count,
                                      "bytes", (json_int_t)tallies[kind].bytes));
    return object;
}

static void draw_tallies(struct cache_page *page, const struct tally tallies[ITEM_KIND_COUNT])
{
    struct grid grid = {.arena = page->arena};
    grid_add_column(&grid, "what", false);
    grid_add_column(&grid, "count", true);
    grid_add_column(&grid, "size", true);
    grid_add_column(&grid, "folder", false);
    for (enum item_kind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
        if (!tallies[kind].count)
            continue;
        const bool elsewhere =
            kind == ITEM_WORKTREE &&
            !text_equal(page->home->worktrees,
                        arena_printf(page->arena, "%s/worktrees", page->home->dir));
        grid_add_row(&grid, TONE_PLAIN);
        grid_add_cell(&grid, item_kind_info(kind)->words);
        grid_add_cell(&grid, arena_printf(page->arena, "%zu", tallies[kind].count));
        grid_add_cell(&grid, size_words(page->arena, tallies[kind].bytes));
        grid_add_cell(&grid, elsewhere ? page->home->worktrees : item_kind_info(kind)->folder);
    }
    grid_draw_terminal(&page->text, &grid, page->colour);
}

static json_t *group_json(const struct census_group *group)
{
    const struct census_run *run = group->sample;
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:I, s:I, s:I, s:I, s:o, s:o}", "arch", report_json_text(run->arch),
        "test", report_json_text(run->test), "host", report_json_text(run->host.name), "hardware",
        report_json_text(run->host.hardware), "commits", (json_int_t)group->commits, "runs",
        (json_int_t)group->runs.count, "unused", (json_int_t)group->unused, "bytes",
        (json_int_t)group->runs.bytes, "oldest", report_json_number(group->oldest), "newest",
        report_json_number(group->newest));
}

static bool share_name(const struct census_run *a, const struct census_run *b)
{
    return text_equal(a->arch, b->arch) && text_equal(a->test, b->test) &&
           text_equal(a->host.name, b->host.name);
}

static void draw_groups(struct cache_page *page, const struct census_group *groups, size_t count)
{
    static const struct grid_column columns[] = {
        {"test", false}, {"arch", false},    {"host", false},  {"commits", true},
        {"runs", true},  {"unused", true},   {"newest", true}, {"oldest", true},
        {"size", true},  {"hardware", false}};
    struct arena *arena = page->arena;
    struct grid grid = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        grid_add_column(&grid, columns[i].title, columns[i].numeric);
    for (size_t i = 0; i < count; i++) {
        const struct census_group *group = &groups[i];
        const struct census_run *run = group->sample;
        const bool ambiguous = (i > 0 && share_name(run, groups[i - 1].sample)) ||
                               (i + 1 < count && share_name(run, groups[i + 1].sample));
        const char *const cells[COUNT_OF(columns)] = {
            *run->test ? run->test : "?",
            *run->arch ? run->arch : "?",
            *run->host.name ? run->host.name : "?",
            arena_printf(arena, "%zu", group->commits),
            arena_printf(arena, "%zu", group->runs.count),
            group->unused ? arena_printf(arena, "%zu", group->unused) : "",
            age_words(arena, group->newest),
            age_words(arena, group->oldest),
            size_words(arena, group->runs.bytes),
            ambiguous ? run->host.hardware : ""};
        grid_add_row(&grid, TONE_STRONG);
        for (size_t j = 0; j < COUNT_OF(cells); j++)
            grid_add_cell(&grid, cells[j]);
    }
    grid_draw_terminal(&page->text, &grid, page->colour);
}

json_t *cache_report_list(struct cache_page *page, const struct census_group *groups, size_t count,
                          const struct inventory *inventory)
{
    json_t *object = new_object(page, NULL);
    json_t *tests = json_array();
    json_object_set_new(object, "tests", tests);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(tests, group_json(&groups[i]));
    const char *home = escape_plain(page->arena, page->home->dir);
    if (count) {
        buffer_printf(&page->text, "Runs in %s:\n", home);
        draw_groups(page, groups, count);
    } else {
        buffer_printf(&page->text, "No %sruns in %s.\n", inventory ? "" : "such ", home);
    }
    if (!inventory)
        return object;

    struct tally tallies[ITEM_KIND_COUNT] = {0};
    for (size_t i = 0; i < inventory->count; i++)
        tally_add(&tallies[inventory->items[i].kind], &inventory->items[i]);
    const uint64_t bytes = total_of(tallies).bytes;
    json_object_set_new(object, "kinds", tallies_json(tallies));
    json_set_count(object, "bytes", bytes);
    if (inventory->count) {
        buffer_printf(&page->text, "\nAll that is kept, %s:\n", size_words(page->arena, bytes));
        draw_tallies(page, tallies);
    }
    return object;
}

static const char *const flaw_words[FLAW_KIND_COUNT] = {[FLAW_DAMAGED] = "damaged",
                                                        [FLAW_UNREADABLE] = "unreadable",
                                                        [FLAW_NEWER] = "newer",
                                                        [FLAW_INCOMPLETE] = "incomplete"};

static json_t *flaws_json(const struct verification *result)
{
    json_t *list = json_array();
    for (size_t i = 0; i < result->flaw_count; i++) {
        const struct flaw *flaw = &result->flaws[i];
        json_array_append_new(list, json_pack("{s:s, s:s, s:o, s:o, s:s}", "state",
                                              flaw_words[flaw->kind], "kind",
                                              item_kind_info(flaw->item->kind)->name, "path",
                                              report_json_text(flaw->item->path), "cause",
                                              report_json_text(flaw->cause), "next", flaw->next));
    }
    return list;
}

/* The gravest come first. */
static void draw_flaws(struct cache_page *page, const struct verification *result)
{
    size_t shown = 0;
    for (enum flaw_kind kind = 0; kind < FLAW_KIND_COUNT; kind++) {
        for (size_t i = 0; i < result->flaw_count && shown < MOST_FLAWS_SHOWN; i++) {
            const struct flaw *flaw = &result->flaws[i];
            if (flaw->kind != kind)
                continue;
            tone_put(&page->text, kind <= FLAW_UNREADABLE ? TONE_BAD : TONE_DOUBT, page->colour,
                     flaw_words[kind]);
            buffer_printf(&page->text, ": %s\n  cause: %s\n  next:  %s\n",
                          escape_plain(page->arena, flaw->item->path),
                          escape_plain(page->arena, flaw->cause), flaw->next);
            shown++;
        }
    }
    if (shown < result->flaw_count)
        buffer_printf(&page->text, "and %zu more; --json lists all\n", result->flaw_count - shown);
    buffer_puts(&page->text, shown ? "\n" : "");
}

json_t *cache_report_verify(struct cache_page *page, const struct verification *result, bool sound,
                            bool repaired)
{
    json_t *object = new_object(page, sound ? "pass" : "fail");
    json_t *checked = json_object();
    size_t total = 0;
    for (enum item_kind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
        total += result->checked[kind];
        if (result->checked[kind])
            json_set_count(checked, item_kind_info(kind)->name, result->checked[kind]);
    }
    json_object_set_new(object, "checked", checked);
    json_object_set_new(object, "repaired", json_boolean(repaired));
    json_object_set_new(object, "findings", flaws_json(result));

    draw_flaws(page, result);
    buffer_printf(&page->text, "Checked %zu file%s in %s: %zu damaged", total, text_plural(total),
                  escape_plain(page->arena, page->home->dir), result->counts[FLAW_DAMAGED]);
    for (enum flaw_kind kind = FLAW_UNREADABLE; kind < FLAW_KIND_COUNT; kind++)
        if (result->counts[kind])
            buffer_printf(&page->text, ", %zu %s", result->counts[kind], flaw_words[kind]);
    buffer_puts(&page->text, ".\n");
    if (result->counts[FLAW_DAMAGED] && !repaired)
        buffer_puts(&page->text, "'sweepdiff cache verify --repair' puts damaged files out of the "
                                 "way now; otherwise their next use does.\n");
    return object;
}

json_t *cache_report_gc(struct cache_page *page, const struct gc_result *result,
                        const struct gc_request *request)
{
    const struct tally total = total_of(result->removed);
    json_t *object = new_object(page, NULL);
    json_object_set_new(object, "dry_run", json_boolean(request->dry_run));
    json_set_count(object, "bytes", total.bytes);
    json_object_set_new(object, "removed", tallies_json(result->removed));
    json_object_set_new(object, "in_use", tallies_json(result->in_use));
    json_set_count(object, "failures", result->failures);

    const char *home = escape_plain(page->arena, page->home->dir);
    if (total.count) {
        buffer_printf(&page->text, "%s %s in %s:\n", request->dry_run ? "Would free" : "Freed",
                      size_words(page->arena, total.bytes), home);
        draw_tallies(page, result->removed);
    } else {
        buffer_printf(&page->text, "Nothing %s in %s.\n",
                      request->dry_run ? "to free" : "was freed", home);
    }
    if (total_of(result->in_use).count) {
        buffer_puts(&page->text, "\nLeft until no other sweepdiff is at work there:\n");
        draw_tallies(page, result->in_use);
    }
    if (!request->runs)
        buffer_puts(&page->text, "\nEvery run is kept; only --runs removes any.\n");
    return object;
}

static json_t *note_skips(struct strlist *notes, struct arena *arena,
                          const struct remote_result *result)
{
    json_t *list = json_array();
    for (size_t i = 0; i < result->skip_count; i++) {
        const struct remote_skip *skip = &result->skips[i];
        json_array_append_new(list, json_pack("{s:o, s:o}", "name", report_json_text(skip->name),
                                              "cause", report_json_text(skip->cause)));
        if (i < MOST_FLAWS_SHOWN)
            strlist_pushf(notes, arena, "skipped '%.400s': %s", escape_plain(arena, skip->name),
                          skip->cause);
    }
    if (result->skip_count > MOST_FLAWS_SHOWN)
        strlist_pushf(notes, arena, "and %zu more; --json lists all",
                      result->skip_count - MOST_FLAWS_SHOWN);
    return list;
}

static const char *files_words(struct arena *arena, const struct tally files[ITEM_KIND_COUNT])
{
    const struct tally total = total_of(files);
    const size_t runs = files[ITEM_RUN].count + files[ITEM_CONFIRMING_RUN].count;
    const size_t records = files[ITEM_RECORD].count;
    const size_t others = total.count - runs - records;
    return arena_printf(arena, "%zu run%s, %zu record%s and %zu other file%s (%s)", runs,
                        text_plural(runs), records, text_plural(records), others,
                        text_plural(others), size_words(arena, total.bytes));
}

json_t *cache_report_transfer(struct cache_page *page, struct strlist *notes,
                              enum cache_transfer transfer, const struct remote_result *result,
                              bool dry_run)
{
    static const struct {
        const char *verb, *done, *field, *way;
    } words[] = {[CACHE_PULL] = {"pull", "Pulled", "pulled", "from"},
                 [CACHE_PUSH] = {"push", "Pushed", "pushed", "to"},
                 [CACHE_PRUNE] = {"prune", "Pruned", "pruned", "from"}};
    struct arena *arena = page->arena;
    const struct tally total = total_of(result->files);
    json_t *object = new_object(page, NULL);
    json_set_text(object, "remote", result->shown);
    json_object_set_new(object, "dry_run", json_boolean(dry_run));
    json_set_count(object, "files", total.count);
    json_set_count(object, "bytes", total.bytes);
    json_object_set_new(object, words[transfer].field, tallies_json(result->files));
    json_object_set_new(object, "skipped", note_skips(notes, arena, result));
    json_set_count(object, "too_old", result->too_old);

    if (total.count)
        buffer_printf(&page->text, "%s%s %s", dry_run ? "Would " : "",
                      dry_run ? words[transfer].verb : words[transfer].done,
                      files_words(arena, result->files));
    else
        buffer_printf(&page->text, "Nothing to %s", words[transfer].verb);
    buffer_printf(&page->text, " %s %s%s.\n", words[transfer].way,
                  escape_plain(arena, result->shown),
                  result->is_empty && transfer != CACHE_PUSH ? ", which holds no results yet" : "");
    if (result->too_old)
        strlist_pushf(notes, arena, "left out %zu file%s of an age that the remote was pruned of",
                      result->too_old, text_plural(result->too_old));
    return object;
}
