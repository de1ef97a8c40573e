#include "jobs/sweep/definition.h"

#include "base/fs.h"
#include "base/text.h"
#include "jobs/sweep/checks/validate.h"
#include "measure/catalog.h"

const char *definition_checkout(struct arena *arena, const char *path)
{
    for (const char *dir = fs_absolute(arena, path);; dir = fs_parent(arena, dir)) {
        if (fs_exists(fs_join(arena, dir, ".git")))
            return dir;
        if (!dir[1])
            return NULL;
    }
}

int definition_read(struct sweep *out, struct arena *arena, const char *path, const char *name,
                    struct error *err)
{
    SCOPED(buffer) text = {0};
    int rc = fs_read(&text, path, err);
    if (rc == 0)
        rc = sweep_parse(out, arena, buffer_text(&text), text.size, name, err);
    return rc;
}

const char *definition_file(struct arena *arena, const char *test)
{
    return arena_printf(arena, "sweeps/%s/" DEFINITION_FILE, test);
}

int definition_find(struct sweep *out, struct arena *arena, const char *name, struct error *err)
{
    const char *root = definition_checkout(arena, ".");
    const char *file = definition_file(arena, name);
    if (root && fs_is_file(fs_join(arena, root, file)))
        return definition_read(out, arena, fs_join(arena, root, file), file, err);
    const char *path = fs_is_dir(name) ? fs_join(arena, name, DEFINITION_FILE) : name;
    if (fs_is_file(path))
        return definition_read(out, arena, path, path, err);
    return error_set(err, ERR_NOT_FOUND,
                     arena_printf(arena, "it is not a file, and the working tree has no %s", file),
                     "name a test that 'sweepdiff list' shows, or a " DEFINITION_FILE,
                     "cannot find the sweep '%s'", name);
}

struct table *definition_variants(const struct sweep *sweep, struct arena *arena)
{
    struct table *table = table_new(sweep->file);
    const char *loop_factor = arena_printf(arena, "%u", sweep->loop_factor);
    for (size_t i = 0; i < sweep->axis_count; i++)
        table_add_column(table, sweep->axes[i].name);
    const size_t loop_column = table_add_column(table, "loop_factor");
    const size_t count = sweep->variant_count;
    for (size_t variant = 0; variant < count; variant++) {
        table_add_row(table, 0);
        table_set_cell(table, variant, loop_column, loop_factor);
        for (size_t i = 0; i < sweep->axis_count; i++)
            table_set_cell(table, variant, TABLE_FIRST_AXIS + i,
                           sweep_value(sweep, variant, i)->text);
    }
    return table;
}

const char *definition_likeliest_arch(struct arena *arena, const struct sweep *sweep,
                                      const struct table *report)
{
    struct strlist archs = {0};
    strlist_split(&archs, arena, DRIVER_ARCHS, ",");
    const char *best = archs.items[0];
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; sweep->exclusion_count && i < archs.count; i++) {
        SCOPED(arena) scratch = {0};
        struct sweep trial = *sweep;
        if (sweep_select(&trial, &scratch, (struct sweep_scope){.arch = archs.items[i]},
                         ERROR_IGNORED) == 0) {
            struct table *variants = definition_variants(&trial, &scratch);
            const struct expectation expected = {.variants = variants, .definition = sweep->file};
            const size_t flaws = validate_table(&scratch, report, &expected).flaw_count;
            best = flaws < fewest ? archs.items[i] : best;
            fewest = flaws < fewest ? flaws : fewest;
            table_free(variants);
        }
    }
    return best;
}

bool definition_lacks_axis(const struct sweep *sweep, const struct table *report)
{
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(report); column++) {
        const char *name = table_column_name(report, column);
        if (!text_equal(name, "loop_factor") && !text_equal(name, "speed_of_light") &&
            sweep_find_axis(sweep, name) == sweep->axis_count)
            return true;
    }
    return false;
}

static void add_untimed(struct audit *audit, struct arena *arena, struct untimed untimed)
{
    if (untimed.values.count)
        *ARENA_PUSH(arena, audit->items, audit->count) = untimed;
}

int definition_audit(struct audit *out, struct arena *arena, const char *name, const char *arch,
                     struct error *err)
{
    struct sweep sweep;
    struct strlist values[LIMIT_AXES] = {0};
    struct strlist tuples[LIMIT_AXES] = {0};
    int rc = definition_find(&sweep, arena, name, err);
    if (rc == 0)
        rc = sweep_unmeasured(values, arena, &sweep, arch, err);
    if (rc == 0)
        rc = sweep_unmeasured_tuples(tuples, arena, &sweep, arch, err);
    if (rc != 0)
        return rc;
    *out = (struct audit){.file = sweep.file, .arch = arch};
    for (size_t i = 0; i < sweep.axis_count; i++)
        add_untimed(out, arena, (struct untimed){.axes = sweep.axes[i].name, .values = values[i]});
    for (size_t i = 0; i < sweep.tie_count; i++) {
        struct strlist names = {0};
        for (size_t k = 0; k < sweep.ties[i].width; k++)
            strlist_push(&names, arena, sweep.axes[sweep.ties[i].first + k].name);
        add_untimed(
            out, arena,
            (struct untimed){.axes = strlist_join(&names, arena, ", "), .values = tuples[i]});
    }
    return 0;
}
