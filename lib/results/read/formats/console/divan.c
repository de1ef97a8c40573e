/* divan's tree of benchmarks. Its root is the executable's name. */
#include <string.h>

#include "base/text.h"
#include "results/read/formats/console/log.h"

enum { INDENT = 3, COLUMNS = 6 };
/* Counted from the end of a row, as the lines of the tree look like those between columns. */
enum { MEDIAN = 4, SAMPLES = 2 };

struct divan {
    const char *root;
    struct strlist path;
    bool awaited;        /* the name is printed, and then what the benchmark prints */
    size_t line;         /* of that name */
    const char *section; /* "alloc:" and so on, below a result; "" for its counters */
};

static int take_root(struct log *log)
{
    *(struct divan *)log->state = (struct divan){.root = log_group(log, "name"), .section = ""};
    log_end_row(log);
    return 0;
}

static int put_detail(struct log *log, const char *median)
{
    const struct divan *state = log->state;
    const char *number = NULL;
    struct unit unit = log_quantity(&number, log, median);
    if (!*state->section)
        return log_put(log, NULL, number, unit, unit.known ? READER_COMPARED : READER_UNDIRECTED);
    const bool is_count = !*unit.base;
    return log_put(
        log,
        arena_printf(&log->reader->arena, "%s %s", state->section, is_count ? "count" : "size"),
        number, is_count ? unit_lookup("allocs") : unit,
        text_equal(state->section, "alloc") ? READER_COMPARED : READER_CARRIED);
}

static int take_cells(struct log *log)
{
    struct divan *state = log->state;
    struct strlist cells = log_cells(log, log->text, "│");
    if (!state->root || cells.count < COLUMNS)
        return 0;
    const char *median = cells.items[cells.count - MEDIAN];
    const bool is_result = *cells.items[cells.count - SAMPLES];
    if (is_result && !state->awaited)
        return log_unread(log);
    state->awaited = false;
    if (!is_result)
        return *median ? put_detail(log, median) : 0;
    log_add_row(log, state->root, strlist_join(&state->path, &log->reader->arena, "/"));
    const char *number = NULL;
    const struct unit unit = log_quantity(&number, log, median);
    return log_put(log, "time", number, unit, READER_COMPARED);
}

static int take_branch(struct log *log)
{
    struct divan *state = log->state;
    struct arena *arena = &log->reader->arena;
    size_t depth = 0;
    for (const char *at = log->text; !text_starts_with(at, "─"); at++)
        depth += (*at & 0xC0) != 0x80;
    depth = (depth - 1) / INDENT;
    if (depth < state->path.count)
        state->path.count = depth;
    strlist_push(&state->path, arena, log_group(log, "name"));
    state->awaited = true;
    state->line = log->line;
    state->section = "";
    log_end_row(log);
    return take_cells(log);
}

static int take_section(struct log *log)
{
    ((struct divan *)log->state)->section = log_group(log, "name");
    return 0;
}

static int check_finished(struct log *log)
{
    const struct divan *state = log->state;
    return state->root && state->awaited ? log_cut_off(log, state->line) : 0;
}

static int read_tree(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"^(?<name>.*?)\\s+fastest\\s+│ slowest\\s+│ median\\s+│", take_root},
        {"^[│ ]*[├╰]─ (?<name>.+?)(?:  |\\t|$)", take_branch},
        {"^[│ ]*(?<name>max alloc|alloc|dealloc|grow|shrink):\\s+│", take_section},
        {"│", take_cells},
        {NULL, check_finished},
    };
    return log_read(reader, rules, &(struct divan){.section = ""});
}

const struct format format_divan = {
    .name = "divan",
    .text_signs = {"│ slowest"},
    .read_text = read_tree,
};
