#include "jobs/sweep/review.h"

#include <stdio.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "drivers/llk/llk.h"
#include "drivers/model/model.h"
#include "jobs/sweep/collection.h"
#include "jobs/sweep/definition.h"
#include "jobs/sweep/provenance.h"
#include "results/read/read.h"
#include "results/tensix/run_types.h"

/* The last answer from pytest, which a module's other reports need too. */
struct collected {
    struct collection_request request;
    struct collection collection;
    int rc;
    struct error err;
};

/* One file under review. */
struct review {
    struct arena *arena;
    const char *path;
    struct table *table;
    struct table *variants;
    bool has_provenance;
    struct provenance provenance;
    struct expectation expected;
    struct collected *collected; /* NULL when pytest is not to be run */
    struct validation extra;     /* the flaws that the table does not show */
};

int sweep_review_list(struct strlist *out, struct arena *arena, const char *where,
                      struct error *err)
{
    if (!fs_is_dir(where)) {
        strlist_push(out, arena, where);
        return 0;
    }
    struct strlist names = {0};
    const size_t before = out->count;
    const int rc = fs_list_tree(&names, arena, where, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const char *name = names.items[i];
        if (text_ends_with(name, ".csv") && *name != '.' && !strstr(name, "/.") &&
            !text_starts_with(fs_base_name(name), "regression_report."))
            strlist_push(out, arena, fs_join(arena, where, name));
    }
    if (rc == 0 && out->count == before)
        return error_set(err, ERR_NOT_FOUND, "there is no CSV file below it",
                         "name a report, or make one with 'sweepdiff sweep'",
                         "'%s' holds no reports", where);
    return rc;
}

static void add_flaw(struct review *review, enum check check, enum severity severity,
                     const char *what, const char *cause, const char *next)
{
    validate_add(&review->extra, review->arena,
                 (struct flaw){check, severity, .what = what, .cause = cause, .next = next});
}

static const char *in_one_line(struct arena *arena, const struct error *err)
{
    return arena_printf(arena, "%s%s%s", err->what, *err->cause ? ": " : "", err->cause);
}

static void expect_sweep(struct review *review, struct sweep *sweep)
{
    struct expectation *expected = &review->expected;
    const char *arch = review->provenance.arch;
    const struct sweep_scope scope = {
        .arch = arch ? arch : definition_likeliest_arch(review->arena, sweep, review->table),
        .filter = review->provenance.filter};
    struct error err;
    if (sweep_select(sweep, review->arena, scope, &err) < 0) {
        expected->definition = in_one_line(review->arena, &err);
        if (review->provenance.filter)
            add_flaw(review, CHECK_FRESHNESS, SEVERITY_ERROR,
                     arena_printf(review->arena, "its filter no longer fits %s", sweep->file),
                     "the report is older than the last change to the sweep",
                     "run the sweep again");
        return;
    }
    expected->definition = sweep->file;
    expected->variants = review->variants = definition_variants(sweep, review->arena);
    for (size_t i = 0; i < sweep->run_type_count; i++) {
        const enum run_type type = sweep->run_types[i];
        for (size_t k = 0; sweep_metric_name(type, k); k++)
            if (rule_selects(&review->provenance.chosen_run_types, sweep_metric_name(type, k)))
                strlist_add(&expected->run_types, review->arena, sweep_run_type_name(type));
    }
}

/* NULL unless the report is of one test. */
static const char *test_of(const struct review *review)
{
    const struct table *table = review->table;
    return review->has_provenance                  ? review->provenance.test
           : table_codes(table, TABLE_MODULE) == 2 ? table_code_text(table, TABLE_MODULE, 1)
                                                   : NULL;
}

/* ERR_NOT_FOUND when `test` is no LLK module there. */
static int expect_collection(struct review *review, const char *root, const char *test,
                             struct error *err)
{
    struct collected *last = review->collected;
    const char *arch = review->provenance.arch;
    if (!last || !root || !test)
        return ERR_NOT_FOUND;
    if (!text_equal(root, last->request.root) || !text_equal(test, last->request.test) ||
        !text_equal(arch, last->request.arch)) {
        last->request = (struct collection_request){root, arena_strdup(review->arena, test), arch,
                                                    last->request.observer};
        last->rc = collection_list(&last->collection, review->arena, last->request, &last->err);
    }
    if (last->rc < 0 && last->rc != ERR_NOT_FOUND)
        *err = last->err;
    if (last->rc < 0)
        return last->rc;
    review->expected.collection = &last->collection;
    if (!review->has_provenance)
        strlist_extend(&review->expected.run_types, review->arena, &last->collection.run_types);
    return 0;
}

/* NULL when the report is held against a definition, else why it is not. */
static const char *find_definition(struct review *review, const char *root)
{
    struct arena *arena = review->arena;
    const struct table *table = review->table;
    if (review->has_provenance && !text_equal(review->provenance.driver, driver_model.name))
        return arena_printf(arena, "a test of the %s driver has no " DEFINITION_FILE,
                            review->provenance.driver);
    const char *test = test_of(review);
    if (!test)
        return "the report does not name one test; see --definition";
    const char *file = definition_file(arena, test);
    if (!root || !fs_is_file(fs_join(arena, root, file)))
        return arena_printf(arena, "there is no %s", file);

    struct sweep sweep;
    struct error err;
    if (definition_read(&sweep, arena, fs_join(arena, root, file), file, &err) != 0)
        return in_one_line(arena, &err);
    /* A card's perf_matmul is not a stale report of the model's. */
    if (!review->has_provenance && definition_lacks_axis(&sweep, table))
        return arena_printf(arena, "%s has other axes; --definition uses it all the same", file);
    expect_sweep(review, &sweep);
    return review->variants ? NULL : review->expected.definition;
}

/* Says nothing when the repository cannot tell. */
static void check_inputs(struct review *review, const char *root)
{
    struct arena *arena = review->arena;
    const struct path_set *paths = &review->provenance.inputs;
    struct workspace workspace;
    struct commit snapshot;
    struct inputs inputs = {0};
    bool known = workspace_open(&workspace, root, NULL, ERROR_IGNORED) == 0;
    if (known) {
        repo_overlook(workspace.repo, fs_join(arena, root, PERF_DATA_FOLDER));
        known = repo_snapshot(&snapshot, arena, workspace.repo, paths, ERROR_IGNORED) == 0 &&
                repo_inputs(&inputs, arena, workspace.repo, snapshot.id, paths, ERROR_IGNORED) == 0;
    }
    review->expected.is_current =
        known && text_equal(digest_hex(inputs.digest).text, review->provenance.inputs_digest);
    if (known && !review->expected.is_current)
        add_flaw(review, CHECK_FRESHNESS, SEVERITY_WARNING,
                 "the test's inputs in the working tree are not those that were measured",
                 "they were edited, or another commit was checked out, since the run",
                 "run the sweep again to see today's code");
    workspace_close(&workspace);
}

static void use_provenance(struct review *review)
{
    struct arena *arena = review->arena;
    const struct provenance *provenance = &review->provenance;
    struct expectation *expected = &review->expected;
    SCOPED(buffer) bytes = {0};
    struct error err;
    const int rc = provenance_read(&review->provenance, arena, review->path, &err);
    if (rc == ERR_DAMAGED)
        add_flaw(review, CHECK_FRESHNESS, SEVERITY_WARNING, in_one_line(arena, &err),
                 "it was cut off or edited", "run the sweep again");
    if (rc < 0)
        return;
    review->has_provenance = true;
    expected->rows = provenance->rows;
    expected->census = provenance->census;
    expected->narrowed = provenance->narrowed;
    strlist_extend(&expected->run_types, arena, &provenance->run_types);
    for (size_t i = 0; i < provenance->chosen_run_types.count; i++) {
        const char *chosen = provenance->chosen_run_types.items[i];
        if (heading_run_type_of(chosen) && !text_equal(provenance->driver, driver_model.name))
            strlist_add(&expected->run_types, arena, heading_run_type_of(chosen));
    }

    expected->untouched =
        fs_read(&bytes, review->path, &err) == 0 &&
        text_equal(digest_hex(digest_of(bytes.data, bytes.size)).text, provenance->checksum);
    if (!expected->untouched)
        add_flaw(review, CHECK_FRESHNESS, SEVERITY_WARNING, "the file is not as the sweep wrote it",
                 "it was edited, or saved by another program",
                 "run the sweep again rather than correct a report");
    if (provenance->narrowed)
        add_flaw(review, CHECK_ROW_COUNT, SEVERITY_WARNING, "the report covers part of the sweep",
                 "the run was narrowed, as by -k, --splits or --run-types",
                 "run the whole sweep before you analyse it");
}

/* A fault at some line is one in a report; without a line, the file may be anything. */
static int read_report(struct review *review, struct error *err)
{
    const int rc = read_file_unreduced(&review->table, review->path, NULL, err);
    if (rc != ERR_INPUT || !(review->has_provenance || text_starts_with(err->cause, "line ")))
        return rc;
    add_flaw(review, CHECK_SCHEMA, SEVERITY_ERROR, arena_strdup(review->arena, err->cause),
             "the file was cut off or edited, or rows with different columns were joined",
             arena_strdup(review->arena, *err->hint ? err->hint : "run the sweep again"));
    for (enum check check = CHECK_ROW_COUNT; check < CHECK_COUNT; check++)
        review->extra.limits[check] = "not checked: the file cannot be read";
    return 0;
}

/* Unknown for a pipe, which cannot be read again. */
static bool ends_within_line(const char *path)
{
    FILE *file = fs_is_file(path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    const int last = fseek(file, -1, SEEK_END) == 0 ? fgetc(file) : EOF;
    fclose(file);
    /* A line of UTF-16 ends in a NUL. */
    return last != EOF && last != '\n' && last != '\r' && last != '\0';
}

/* A harness writes the same rows to <test>.csv and <test>.post.csv. */
static const char *twin_of(struct arena *arena, const char *path)
{
    const char *ending = text_ends_with(path, ".post.csv") ? ".post.csv" : ".csv";
    if (!text_ends_with(path, ending))
        return NULL;
    return arena_printf(arena, "%.*s%s", (int)(strlen(path) - strlen(ending)), path,
                        text_equal(ending, ".csv") ? ".post.csv" : ".csv");
}

/* A cut within the last cell, or between two variants, leaves a table without a fault. */
static void check_whole(struct review *review)
{
    if (review->expected.untouched)
        return;
    if (ends_within_line(review->path))
        add_flaw(review, CHECK_ROW_COUNT,
                 review->has_provenance ? SEVERITY_ERROR : SEVERITY_WARNING,
                 "the last line has no end, so its last number may not be whole",
                 "the file was cut off, or saved by a program that leaves the last newline out",
                 "copy the report again, or run the sweep again");
    const char *path = review->has_provenance ? NULL : twin_of(review->arena, review->path);
    struct table *twin = NULL;
    if (!path || !fs_is_file(path) || read_file_unreduced(&twin, path, NULL, ERROR_IGNORED) < 0)
        return;
    if (table_rows(twin) > table_rows(review->table))
        add_flaw(review, CHECK_ROW_COUNT, SEVERITY_ERROR,
                 arena_printf(review->arena, "the report has %zu row%s, but %s beside it has %zu",
                              table_rows(review->table), text_plural(table_rows(review->table)),
                              fs_base_name(path), table_rows(twin)),
                 "the file was cut off or edited, or the two are of different runs",
                 "copy the report again, or run the sweep again");
    table_free(twin);
}

static int gather(struct review *review, const char *definition, struct error *err)
{
    struct arena *arena = review->arena;
    const char *own_root = definition_checkout(arena, review->path);
    const char *root = own_root ? own_root : definition_checkout(arena, ".");
    if (definition) {
        struct sweep sweep;
        int rc = definition_find(&sweep, arena, definition, err);
        if (rc == 0)
            expect_sweep(review, &sweep);
        else if (rc == ERR_NOT_FOUND)
            rc = expect_collection(review, definition_checkout(arena, "."), definition, err);
        if (rc != 0)
            return rc;
    } else {
        const char *lack = find_definition(review, root);
        if (lack)
            review->expected.definition = lack;
    }
    if (review->provenance.inputs_digest && root && (own_root || (review->variants && !definition)))
        check_inputs(review, root);
    /* What pytest said during the run holds as long as nothing has changed. */
    const bool may_be_llk = !review->has_provenance || review->expected.census.selected ||
                            text_equal(review->provenance.driver, driver_llk.name);
    if (definition || review->variants || !may_be_llk ||
        (review->expected.census.selected && review->expected.is_current))
        return 0;
    const int rc = expect_collection(review, root, test_of(review), err);
    if (rc < 0 && rc != ERR_NOT_FOUND)
        review->expected.definition = in_one_line(arena, err);
    return rc == ERR_INTERRUPTED ? rc : 0;
}

static int review_file(struct validation *out, struct arena *arena, const char *path,
                       const char *definition, struct collected *collected, struct error *err)
{
    struct review review = {
        .arena = arena, .path = path, .collected = collected, .extra = {.source = path}};
    use_provenance(&review);
    int rc = read_report(&review, err);
    if (rc == 0 && review.table)
        rc = gather(&review, definition, err);
    if (rc == 0)
        *out = review.table ? validate_table(arena, review.table, &review.expected) : review.extra;
    if (rc == 0 && out->kind != REPORT_OTHER)
        check_whole(&review);
    for (size_t i = 0; rc == 0 && review.table && i < review.extra.flaw_count; i++)
        validate_add(out, arena, review.extra.flaws[i]);
    table_free(review.variants);
    table_free(review.table);
    return rc;
}

int sweep_review_file(struct validation *out, struct arena *arena, const char *path,
                      const char *definition, struct error *err)
{
    return review_file(out, arena, path, definition, NULL, err);
}

int sweep_review_files(struct validation *out, struct arena *arena, const struct strlist *paths,
                       const char *definition, const struct observer *observer, struct error *err)
{
    struct collected collected = {.request.observer = observer};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < paths->count; i++)
        rc = review_file(&out[i], arena, paths->items[i], definition, &collected, err);
    return rc;
}

bool sweep_review_is_model(const struct table *table)
{
    for (size_t i = 0; i < table_metrics(table); i++)
        if (heading_in_sweep(table_metric(table, i)->name) == SWEEP_WORK)
            return true;
    return false;
}

void sweep_review_sources(struct comparison *comparison)
{
    struct arena *arena = &comparison->arena;
    struct subject *sides = comparison->sides;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_list *runs = &comparison->record.runs[side];
        for (size_t i = 0; i < runs->count; i++) {
            const struct table *table = runs->items[i].table;
            struct provenance provenance = {0};
            provenance_read(&provenance, arena, table_source(table), ERROR_IGNORED);
            sides[side].simulated |= provenance.simulated || sweep_review_is_model(table);
            for (size_t k = 0; provenance.simulated && k < provenance.notes.count; k++)
                strlist_add(&comparison->notes, arena, provenance.notes.items[k]);
        }
    }
    if (sides[SIDE_BASELINE].simulated != sides[SIDE_CURRENT].simulated)
        strlist_pushf(&comparison->notes, arena,
                      "only the %s side is from the timing model, whose cycles are not a card's",
                      sides[SIDE_BASELINE].simulated ? "baseline" : "current");
}

int sweep_review_origin(struct report_origin *out, struct arena *arena, const char *path,
                        struct table *table, const char *definition, struct error *err)
{
    struct review review = {.arena = arena, .path = path, .table = table};
    use_provenance(&review);
    const int rc = gather(&review, definition, err);
    *out = (struct report_origin){
        .test = review.provenance.test,
        .arch = review.provenance.arch,
        .simulated = review.provenance.simulated || sweep_review_is_model(table),
        .definition = review.variants ? review.expected.definition : NULL};
    for (size_t i = TABLE_FIRST_AXIS; review.variants && i < table_columns(review.variants); i++) {
        const char *axis = table_column_name(review.variants, i);
        if (table_find_column(table, axis) == TABLE_NONE)
            strlist_push(&out->absent_axes, arena, arena_strdup(arena, axis));
    }
    strlist_extend(&out->doubts, arena, &review.provenance.notes);
    for (size_t i = 0; i < review.extra.flaw_count; i++)
        strlist_push(&out->doubts, arena, validate_message(arena, &review.extra.flaws[i]));
    table_free(review.variants);
    return rc;
}

bool sweep_review_comparison(struct comparison *comparison)
{
    const struct run_list *runs = &comparison->record.runs[SIDE_CURRENT];
    if (!runs->count)
        return false;
    bool is_flawed = false;
    struct arena *arena = &comparison->arena;
    const struct validation validation =
        validate_table(arena, runs->items[0].table, &(struct expectation){.no_file = true});
    for (size_t i = 0; validation.kind == REPORT_TIMING && i < validation.flaw_count; i++) {
        const struct flaw *flaw = &validation.flaws[i];
        is_flawed |= flaw->severity == SEVERITY_ERROR;
        if (flaw->severity == SEVERITY_ERROR || flaw->check == CHECK_PLAUSIBILITY)
            strlist_pushf(&comparison->notes, arena, "the current side's %s check: %s",
                          validate_check_name(flaw->check), validate_message(arena, flaw));
    }
    return is_flawed;
}
