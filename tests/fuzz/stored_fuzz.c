/* What sweepdiff wrote earlier and reads again. */
#include "base/fs.h"
#include "base/text.h"
#include "cache/manifest.h"
#include "cache/nights.h"
#include "cache/store.h"
#include "fuzz.h"
#include "jobs/sweep/provenance.h"
#include "measure/slurm/files.h"
#include "results/codec.h"

bool fuzz_codec(struct arena *arena, struct fuzz_input input)
{
    (void)arena;
    struct table *table = NULL;
    struct error err;
    if (!fuzz_accepted(codec_decode(&table, input.bytes, input.size, "in", &err), ERR_DAMAGED,
                       &err))
        return false;
    fuzz_check_table(table);
    table_free(table);
    return true;
}

/* Every key is the digest of nothing. */
#define KEY "00000000000000000000000000000000"

static struct store store_in(struct arena *arena, const char *folder)
{
    return store_open(arena, &(struct home){.dir = folder}, (struct host){"host", "hardware"},
                      NULL);
}

static void write_file(const char *path, struct fuzz_input content, bool sealed)
{
    struct buffer file = {0};
    struct error err;
    if (sealed)
        buffer_puts(&file, digest_hex(digest_of(content.bytes, content.size)).text);
    buffer_append(&file, content.bytes, content.size);
    FUZZ_REQUIRE(fs_write(path, file.data, file.size, 0, &err) == 0);
    buffer_free(&file);
}

/* After the record and a form feed comes the run that it may name as "run". */
static bool load_record(struct arena *arena, const char *folder, struct fuzz_input input)
{
    const struct store store = store_in(arena, folder);
    struct record record = {0};
    struct error err;
    write_file(fs_join(arena, store.dir, "comparisons/" KEY "/record"), fuzz_take_part(&input),
               true);
    write_file(fs_join(arena, store.dir, "run"), input, true);
    const int rc = store_load_record(&record, arena, &store, (struct digest){0}, &err);
    const bool loaded = rc == 0 && record.runs[SIDE_BASELINE].count > 0;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&record.runs[side]);
    return loaded;
}

static bool load_explanation(struct arena *arena, const char *folder, struct fuzz_input input)
{
    const struct store store = store_in(arena, folder);
    const char *stage = NULL;
    const char *text = NULL;
    struct error err;
    write_file(fs_join(arena, store.dir, "explanations/" KEY), input, true);
    const int rc = store_load_explanation(&stage, &text, arena, &store, (struct digest){0}, &err);
    FUZZ_REQUIRE(rc < 0 || (stage && text));
    return rc == 0;
}

static bool load_nights(struct arena *arena, const char *folder, struct fuzz_input input)
{
    struct nights nights;
    struct error err;
    folder = fs_join(arena, folder, "nights");
    write_file(fs_join(arena, folder, KEY), input, true);
    return fuzz_accepted(nights_load(&nights, arena, folder, NULL, &err), ERR_INPUT, &err) &&
           nights.count == 1;
}

static bool load_order(struct arena *arena, const char *folder, struct fuzz_input input)
{
    const char *path = fs_join(arena, folder, "order");
    struct slurm_order order;
    struct error err;
    write_file(path, input, true);
    if (slurm_order_read(&order, arena, path, &err) < 0)
        return false;
    FUZZ_REQUIRE(order.batch && order.command_line.count > 0);
    return true;
}

static bool load_outcome(struct arena *arena, const char *folder, struct fuzz_input input)
{
    const char *path = fs_join(arena, folder, "outcome");
    struct slurm_outcome outcome;
    struct error err;
    write_file(path, input, true);
    return slurm_outcome_read(&outcome, path, &err) == 0;
}

static bool load_manifest(struct arena *arena, const char *folder, struct fuzz_input input)
{
    const char *path = fs_join(arena, folder, "manifest");
    write_file(path, input, false);
    const struct manifest manifest = manifest_read(arena, path);
    return !manifest_lists(&manifest, "src/main.c");
}

static bool load_provenance(struct arena *arena, const char *folder, struct fuzz_input input)
{
    struct provenance provenance;
    struct error err;
    write_file(fs_join(arena, folder, PROVENANCE_FILE), input, false);
    return provenance_read(&provenance, arena, fs_join(arena, folder, "m.csv"), &err) == 0;
}

/* The first line names the kind of file. A sealed one gets the right checksum. */
bool fuzz_stored(struct arena *arena, struct fuzz_input input)
{
    static const struct {
        const char *name;
        bool (*load)(struct arena *arena, const char *folder, struct fuzz_input input);
    } kinds[] = {{"record", load_record},        {"explanation", load_explanation},
                 {"nights", load_nights},        {"order", load_order},
                 {"outcome", load_outcome},      {"manifest", load_manifest},
                 {"provenance", load_provenance}};
    const char *name = fuzz_take_line(arena, &input);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(name, kinds[i].name))
            return kinds[i].load(arena, fuzz_folder(), input);
    return false;
}
