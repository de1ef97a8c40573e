#include "support/specimen.h"

#include "base/fs.h"
#include "config/config.h"
#include "support/check.h"

enum { SIDES = 2, MOST_FILES = 4, MOST_KEYS = 9, MOST_CELLS = 12, METRICS = 3 };
enum { MOST_ROWS = 2 * MOST_KEYS };

struct cell {
    const char *name;
    const char *text;
};

/* All rows of a side have the same names. The first two cells are the marker and the module. */
struct row {
    struct cell cells[MOST_CELLS];
    size_t count;
    bool failed;
};

struct file {
    struct row rows[MOST_ROWS];
    size_t count;
};

struct specimen {
    enum specimen_format format;
    struct settings settings;
    bool guesses;
    struct file files[SIDES][MOST_FILES];
    size_t file_count[SIDES];
};

/* Lower is better, higher is better, and a number that may be negative. */
static const char *const metric_names[SPECIMEN_FORMATS][METRICS] = {
    {"mean(L1_TO_L1)", "mean(rate [1/s]:higher)", "mean(balance []:higher)"},
    {"time (ns)", "rate", "balance"},
    {"real_time", "items_per_second", "balance"},
    {"ns/op", "MB/s", "balance"}};

/* SplitMix64, for the same numbers on any host. */
static size_t below(uint64_t *state, size_t bound)
{
    uint64_t mixed = *state += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return (mixed ^ mixed >> 31) % bound;
}

static bool one_in(uint64_t *state, size_t count)
{
    return below(state, count) == 0;
}

#define PICK(state, items) (items)[below(state, COUNT_OF(items))]

/* What is drawn once for the whole specimen. */
struct plan {
    struct arena *arena;
    uint64_t random;
    enum specimen_format format;
    size_t keys;
    double values[SIDES][MOST_KEYS][METRICS];
    bool lacks[SIDES][MOST_KEYS];
    size_t extra[SIDES]; /* how many values a column of that side alone has; 0 for no column */
    bool guessed[4];     /* which of a plain CSV's doubtful columns there are */
};

/* The factors lie on and around the thresholds, seen from either side. */
static void draw_values(struct plan *plan, size_t key)
{
    static const double starts[] = {0, 3, 20, 100, 1000, 123456.5};
    static const double factors[] = {1,    1,    0,     0.5,  0.9,   0.909, 0.949, 0.95, 0.951,
                                     1.02, 1.05, 1.051, 1.06, 1.105, 1.25,  3,     -1};
    for (size_t metric = 0; metric < METRICS; metric++) {
        const bool signs = metric == METRICS - 1;
        const double start =
            PICK(&plan->random, starts) * (signs && one_in(&plan->random, 2) ? -1 : 1);
        const double factor = factors[below(&plan->random, COUNT_OF(factors) - !signs)];
        const size_t side = below(&plan->random, SIDES);
        plan->values[side][key][metric] = start;
        plan->values[!side][key][metric] = start * factor;
    }
}

static void put_cell(struct row *row, const char *name, const char *text)
{
    row->cells[row->count++] = (struct cell){name, text};
}

static void put_doubtful_cells(struct row *row, struct plan *plan, size_t key, size_t repeat)
{
    static const char *const loads[] = {"0.25", "0.5", "0.75"};
    struct arena *arena = plan->arena;
    if (plan->guessed[0])
        put_cell(row, "run", arena_printf(arena, "%zu", repeat + 1));
    if (plan->guessed[1])
        put_cell(row, "load", loads[key % 3]);
    if (plan->guessed[2])
        put_cell(row, "host", key % 3 ? "left" : "right");
    if (plan->guessed[3])
        put_cell(row, "cpu_ms", arena_printf(arena, "1.%zu7", below(&plan->random, 1000)));
}

static void put_names(struct row *row, struct plan *plan, size_t side, size_t key, size_t repeat)
{
    struct arena *arena = plan->arena;
    const bool is_csv = plan->format <= SPECIMEN_PLAIN_CSV;
    put_cell(row, "marker", arena_printf(arena, "Benchmark%zu", is_csv ? key / 3 % 2 : key));
    put_cell(row, "test_module", key < 6 ? "near" : "far");
    if (!is_csv)
        return;
    if (!plan->guessed[1])
        put_cell(row, "size",
                 key % 3
                     ? arena_printf(arena, one_in(&plan->random, 3) ? "%zu.0" : "%zu", key % 3 * 8)
                     : "");
    if (plan->extra[side])
        put_cell(row, "mode", key % plan->extra[side] ? "\"Fast, or so\"" : "Slow");
    if (plan->format == SPECIMEN_PLAIN_CSV)
        put_doubtful_cells(row, plan, key, repeat);
}

/* Key 0 always has numbers, so that the sides have a point in common. */
static struct row draw_row(struct plan *plan, size_t side, size_t key, size_t repeat)
{
    struct row row = {.failed =
                          plan->format == SPECIMEN_GBENCH && key && one_in(&plan->random, 15)};
    put_names(&row, plan, side, key, repeat);
    for (size_t metric = 0; metric < METRICS; metric++) {
        const double jitter = one_in(&plan->random, 4) ? 1.03 : 1;
        const char *text =
            arena_printf(plan->arena, "%.4f", plan->values[side][key][metric] * jitter);
        if (key && one_in(&plan->random, 8))
            text = metric && one_in(&plan->random, 2) ? "" : "NaN";
        put_cell(&row, metric_names[plan->format][metric], text);
    }
    return row;
}

static void draw_file(struct file *file, struct plan *plan, size_t side)
{
    for (size_t key = 0; key < plan->keys; key++) {
        if (key && (plan->lacks[side][key] || one_in(&plan->random, 12)))
            continue;
        const size_t repeats = plan->guessed[0] || one_in(&plan->random, 8) ? 2 : 1;
        for (size_t repeat = 0; repeat < repeats; repeat++)
            file->rows[file->count++] = draw_row(plan, side, key, repeat);
    }
}

static struct settings draw_settings(struct plan *plan)
{
    static const char *const thresholds[] = {"5%", "5%", "10%", "0%"};
    static const char *const floors[] = {"0cycles", "30cycles, 30ns", "2ns, 2cycles, 2Hz"};
    static const char *const metrics[SPECIMEN_FORMATS] = {
        "", "time, rate:higher, balance:lower", "real_time, items_per_second, balance:higher",
        "ns/op, MB/s, balance:lower"};
    const char *threshold = PICK(&plan->random, thresholds);
    const char *floor = PICK(&plan->random, floors);
    const char *text = arena_printf(
        plan->arena,
        "threshold: %s\nmin_delta: [%s]\nmodule_threshold: {far: 25%%}\nmetrics: '%s'\n", threshold,
        floor, metrics[plan->format]);
    struct config config;
    assert_ok(config_parse(&config, plan->arena, text, strlen(text), "specimen", &test_error));
    return config.shared;
}

static void name_roles(struct strlist *metrics, const struct plan *plan)
{
    static const char *const roles[] = {"run:ignore", "load:key", "host:ignore", "cpu_ms:ignore"};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (plan->guessed[i])
            strlist_push(metrics, plan->arena, roles[i]);
    if (!plan->guessed[1])
        strlist_push(metrics, plan->arena, "size:key");
}

const struct specimen *specimen_new(struct arena *arena, enum specimen_format format, uint64_t seed)
{
    struct plan plan = {.arena = arena, .random = seed, .format = format};
    plan.keys = 1 + below(&plan.random, MOST_KEYS);
    for (size_t key = 0; key < plan.keys; key++) {
        draw_values(&plan, key);
        for (size_t side = 0; side < SIDES; side++)
            plan.lacks[side][key] = one_in(&plan.random, 8);
    }
    for (size_t i = 0; format == SPECIMEN_PLAIN_CSV && i < COUNT_OF(plan.guessed); i++)
        plan.guessed[i] = one_in(&plan.random, 2);
    const size_t widened = below(&plan.random, 2 * (size_t)SIDES);
    if (widened < SIDES)
        plan.extra[widened] = 1 + below(&plan.random, 2);

    struct specimen *specimen = arena_alloc(arena, 1, sizeof *specimen);
    specimen->format = format;
    specimen->settings = draw_settings(&plan);
    specimen->guesses = format == SPECIMEN_PLAIN_CSV && one_in(&plan.random, 2);
    if (format == SPECIMEN_PLAIN_CSV && !specimen->guesses)
        name_roles(&specimen->settings.read.metrics, &plan);
    for (size_t side = 0; side < SIDES; side++) {
        specimen->file_count[side] = side && one_in(&plan.random, 2)
                                         ? specimen->file_count[0]
                                         : 1 + below(&plan.random, MOST_FILES);
        for (size_t i = 0; i < specimen->file_count[side]; i++)
            draw_file(&specimen->files[side][i], &plan, side);
    }
    return specimen;
}

const struct settings *specimen_settings(const struct specimen *specimen)
{
    return &specimen->settings;
}

bool specimen_needs_guesses(const struct specimen *specimen)
{
    return specimen->guesses;
}

struct order {
    size_t of[MOST_ROWS];
};

static struct order draw_order(uint64_t *random, size_t count, bool shuffled)
{
    struct order order = {0};
    for (size_t i = 0; i < count; i++) {
        const size_t other = shuffled ? below(random, i + 1) : i;
        order.of[i] = order.of[other];
        order.of[other] = i;
    }
    return order;
}

static void put_csv_line(struct buffer *out, const struct row *row, const struct order *columns,
                         bool header)
{
    for (size_t i = 0; i < row->count; i++) {
        const struct cell *cell = &row->cells[columns->of[i]];
        buffer_printf(out, "%s%c", header ? cell->name : cell->text,
                      i + 1 < row->count ? ',' : '\n');
    }
}

static void put_gbench_run(struct buffer *out, const struct row *row, const struct order *columns)
{
    buffer_printf(out, "{\"error_occurred\": %s", row->failed ? "true" : "false");
    for (size_t i = 0; i < row->count; i++) {
        const struct cell *cell = &row->cells[columns->of[i]];
        if (cell == row->cells)
            buffer_printf(out, ", \"name\": \"%s\"", cell->text);
        else if (cell > row->cells + 1 && *cell->text)
            buffer_printf(out, ", \"%s\": %s", cell->name, cell->text);
    }
    buffer_puts(out, "}");
}

static void put_go_line(struct buffer *out, const struct row *row, const struct order *columns)
{
    buffer_printf(out, "pkg: %s\n%s\t100", row->cells[1].text, row->cells[0].text);
    for (size_t i = 0; i < row->count; i++) {
        const struct cell *cell = &row->cells[columns->of[i]];
        if (cell > row->cells + 1 && *cell->text)
            buffer_printf(out, "\t%s %s", cell->text, cell->name);
    }
    buffer_puts(out, "\n");
}

static void put_file(struct buffer *out, enum specimen_format format, const struct file *file,
                     unsigned shuffled, uint64_t *random)
{
    const struct order rows = draw_order(random, file->count, shuffled & SHUFFLE_ROWS);
    const struct order columns =
        draw_order(random, file->rows[0].count, shuffled & SHUFFLE_COLUMNS);
    if (format <= SPECIMEN_PLAIN_CSV)
        put_csv_line(out, &file->rows[0], &columns, true);
    for (size_t i = 0; i < file->count; i++) {
        const struct row *row = &file->rows[rows.of[i]];
        if (format == SPECIMEN_GBENCH) {
            buffer_puts(out, i ? ",\n" : "{\"context\": {}, \"benchmarks\": [\n");
            put_gbench_run(out, row, &columns);
        } else if (format == SPECIMEN_GO) {
            put_go_line(out, row, &columns);
        } else {
            put_csv_line(out, row, &columns, false);
        }
    }
    if (format == SPECIMEN_GBENCH)
        buffer_puts(out, "]}\n");
}

void specimen_write(const struct specimen *specimen, size_t side, const char *dir,
                    unsigned shuffled, uint64_t seed)
{
    const size_t count = specimen->file_count[side];
    const struct order files = draw_order(&seed, count, shuffled & SHUFFLE_FILES);
    struct arena arena = {0};
    assert_ok(fs_remove(dir, &test_error));
    for (size_t i = 0; i < count; i++) {
        struct buffer text = {0};
        put_file(&text, specimen->format, &specimen->files[side][files.of[i]], shuffled, &seed);
        assert_ok(fs_write(arena_printf(&arena, "%s/run%zu", dir, i), text.data, text.size, 0,
                           &test_error));
        buffer_free(&text);
    }
    arena_free(&arena);
}
