#include "cache/store.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "cache/pulled.h"
#include "cache/sealed.h"
#include "results/codec.h"

struct store store_open(struct arena *arena, const struct home *home, struct host host,
                        const struct observer *observer)
{
    return (struct store){.dir = fs_join(arena, home->dir, "store/v1"),
                          .host = host,
                          .machine = host.name ? host_machine(arena) : "",
                          .observer = observer};
}

bool run_is_since(const struct run *run, double since)
{
    enum { CLOCK_SLACK_SECONDS = 1 };
    return run->time >= since && (since <= 0 || run->time <= clock_wall() + CLOCK_SLACK_SECONDS);
}

bool store_is_from_here(const struct store *store, const struct run *run)
{
    if (!digest_equal(host_digest(run->host), host_digest(store->host)))
        return false;
    if (*run->machine && text_equal(run->machine, store->machine))
        return true;
    return !text_starts_with(run->name, PULLED) && !(*run->machine && host_is_ci_job());
}

void run_list_clear(struct run_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        table_free(list->items[i].table);
    *list = (struct run_list){0};
}

static const char *inputs_folder(struct arena *arena, const struct run_key *key)
{
    return arena_printf(arena, "runs/%s/%s/%s/%s", fs_safe_name(arena, key->arch),
                        fs_safe_name(arena, key->test), digest_hex(key->variant).text,
                        digest_hex(key->inputs).text);
}

static const char *host_folder(struct arena *arena, const struct store *store,
                               const struct run_key *key)
{
    return fs_join(arena, inputs_folder(arena, key), digest_hex(host_digest(store->host)).text);
}

/* A folder that does not exist is empty. */
static int list_folder(struct strlist *out, struct arena *arena, const struct store *store,
                       const char *folder, struct error *err)
{
    const int rc = fs_list(out, arena, fs_join(arena, store->dir, folder), err);
    return rc == ERR_NOT_FOUND ? 0 : rc;
}

struct position {
    unsigned long generation;
    unsigned long number;
};

/* Generation 0 for a file that is not a run. */
static struct position position_of(const char *name)
{
    char *end = NULL;
    const unsigned long generation = strtoul(name, &end, 10);
    if (*end != '-' || !strstr(name, ".run"))
        return (struct position){0};
    return (struct position){generation, strtoul(end + 1, NULL, 10)};
}

/* Runs that were set aside count, or losing a generation's last run would revive the one before. */
static struct position last_position(const struct strlist *names)
{
    for (size_t i = names->count; i-- > 0;)
        if (position_of(names->items[i]).generation)
            return position_of(names->items[i]);
    return (struct position){0};
}

bool store_is_superseded(const struct store *store, const struct run *run)
{
    struct arena arena = {0};
    struct strlist names = {0};
    struct error ignored;
    list_folder(&names, &arena, store, fs_parent(&arena, run->name), &ignored);
    const bool superseded =
        last_position(&names).generation > position_of(fs_base_name(run->name)).generation;
    arena_free(&arena);
    return superseded;
}

int store_set_aside(const struct store *store, const char *name, const char *why, struct error *err)
{
    struct arena arena = {0};
    const char *path = fs_join(&arena, store->dir, name);
    const char *aside = arena_printf(&arena, "%s.aside", path);
    int rc = 0;
    if (rename(path, aside) < 0 && errno != ENOENT)
        rc = error_errno(err, "cannot set '%s' aside", path);
    else
        observer_note(store->observer, "%s; it was set aside as %s", why, aside);
    pulled_forget(store->dir);
    arena_free(&arena);
    return rc;
}

static struct run run_of(const char *name, const struct sealed *file)
{
    return (struct run){.name = name,
                        .commit = sealed_text(file, "commit"),
                        .invocation = sealed_text(file, "invocation"),
                        .host = {sealed_text(file, "host"), sealed_text(file, "hardware")},
                        .machine = sealed_text(file, "machine"),
                        .conditions = sealed_text(file, "conditions"),
                        .toolchain = sealed_text(file, "toolchain"),
                        .time = strtod(sealed_text(file, "time"), NULL),
                        .seconds = strtod(sealed_text(file, "seconds"), NULL)};
}

static struct run peek_run(struct arena *arena, const struct store *store, const char *name)
{
    const struct sealed file = sealed_peek(arena, fs_join(arena, store->dir, name));
    return run_of(name, &file);
}

int store_load_run(struct run *out, struct arena *arena, const struct store *store,
                   const char *name, struct error *err)
{
    struct sealed file;
    int rc = sealed_read(&file, arena, fs_join(arena, store->dir, name), STORE_RUN, err);
    struct run run = run_of(name, &file);
    if (rc == 0)
        rc = codec_decode(&run.table, file.body, file.body_size,
                          arena_printf(arena, "the run of %.12s", run.commit), err);
    buffer_free(&file.bytes);
    if (rc == ERR_DAMAGED)
        return store_set_aside(store, name, "a cached run is damaged and will not be used", err) < 0
                   ? ERR_IO
                   : ERR_NOT_FOUND;
    if (rc == ERR_IO)
        error_hint(err, "%s%s--refresh measures without this run", err->hint,
                   *err->hint ? "; " : "");
    if (rc == 0)
        *out = run;
    return rc;
}

struct choice {
    size_t wanted;
    double since;
    bool (*serves)(void *context, const struct run *run); /* may be NULL */
    void *context;
};

static int load_folder(struct run_list *out, struct arena *arena, const struct store *store,
                       const char *folder, struct choice choice, struct error *err)
{
    struct strlist names = {0};
    int rc = list_folder(&names, arena, store, folder, err);
    const unsigned long generation = last_position(&names).generation;
    struct run_list newest_first = {0};
    for (size_t i = names.count; rc == 0 && newest_first.count < choice.wanted && i-- > 0;) {
        const char *name = names.items[i];
        if (!generation || position_of(name).generation != generation ||
            !text_ends_with(name, ".run"))
            continue;
        name = fs_join(arena, folder, name);
        struct run run = choice.serves ? peek_run(arena, store, name) : (struct run){0};
        if (choice.serves && !choice.serves(choice.context, &run))
            continue;
        rc = store_load_run(&run, arena, store, name, err);
        if (rc == 0 && !run_is_since(&run, choice.since)) {
            table_free(run.table);
            break;
        }
        if (rc == 0)
            *ARENA_PUSH(arena, newest_first.items, newest_first.count) = run;
        rc = rc == ERR_NOT_FOUND ? 0 : rc;
    }
    for (size_t i = newest_first.count; i-- > 0;)
        *ARENA_PUSH(arena, out->items, out->count) = newest_first.items[i];
    return rc;
}

int store_load_runs(struct run_list *out, struct arena *arena, const struct store *store,
                    const struct run_key *key, size_t wanted, double since, struct error *err)
{
    return load_folder(out, arena, store, host_folder(arena, store, key),
                       (struct choice){.wanted = wanted, .since = since}, err);
}

/* The folder of each host, those of this home folder first. */
static int list_hosts(struct strlist *out, struct arena *arena, const struct store *store,
                      const struct run_key *key, struct error *err)
{
    const char *own = inputs_folder(arena, key);
    const char *const parents[] = {own, pulled_name(arena, own)};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < COUNT_OF(parents); i++) {
        struct strlist hosts = {0};
        rc = list_folder(&hosts, arena, store, parents[i], err);
        for (size_t j = 0; j < hosts.count; j++)
            if (strlen(hosts.items[j]) == DIGEST_HEX_LENGTH)
                strlist_push(out, arena, fs_join(arena, parents[i], hosts.items[j]));
    }
    return rc;
}

int store_peek_runs(struct run_list *out, struct arena *arena, const struct store *store,
                    const struct run_key *key, struct error *err)
{
    struct strlist folders = {0};
    const int rc = list_hosts(&folders, arena, store, key, err);
    for (size_t i = 0; i < folders.count; i++) {
        struct strlist names = {0};
        list_folder(&names, arena, store, folders.items[i], ERROR_IGNORED);
        for (size_t j = 0; j < names.count; j++)
            if (position_of(names.items[j]).generation && text_ends_with(names.items[j], ".run"))
                *ARENA_PUSH(arena, out->items, out->count) =
                    peek_run(arena, store, fs_join(arena, folders.items[i], names.items[j]));
    }
    return rc;
}

int store_find_foreign_runs(struct run_list *out, struct arena *arena, const struct store *store,
                            const struct run_key *key, size_t wanted,
                            bool (*serves)(void *context, const struct run *run), void *context,
                            struct error *err)
{
    const char *own = host_folder(arena, store, key);
    const struct choice choice = {.wanted = wanted, .serves = serves, .context = context};
    struct strlist folders = {0};
    struct run_list found = {0};
    const int rc = list_hosts(&folders, arena, store, key, err);
    for (size_t i = 0; rc == 0 && !found.count && i < folders.count; i++) {
        /* Another host's files may be closed to us, and nothing here depends on them. */
        if (!text_equal(folders.items[i], own))
            load_folder(&found, arena, store, folders.items[i], choice, ERROR_IGNORED);
        if (serves && found.count < wanted)
            run_list_clear(&found);
    }
    for (size_t i = 0; i < found.count; i++)
        *ARENA_PUSH(arena, out->items, out->count) = found.items[i];
    return rc;
}

int store_load_foreign_runs(struct run_list *out, struct arena *arena, const struct store *store,
                            const struct run_key *key, size_t wanted, struct error *err)
{
    return store_find_foreign_runs(out, arena, store, key, wanted, NULL, NULL, err);
}

void store_begin_file(struct buffer *file, const char *kind, const char *name, double time)
{
    SCOPED(arena) arena = {0};
    sealed_begin(file, kind);
    sealed_field(file, "file", name);
    sealed_field(file, "time", arena_printf(&arena, "%.3f", time));
}

static int save_run(struct run *run, struct arena *arena, const struct store *store,
                    const char *name, const char *coverage, struct error *err)
{
    run->name = name;
    run->host = store->host;
    run->machine = store->machine;
    struct buffer file = {0};
    store_begin_file(&file, STORE_RUN, name, run->time);
    sealed_field(&file, "commit", run->commit);
    sealed_field(&file, "invocation", run->invocation);
    sealed_field(&file, "coverage", coverage);
    sealed_field(&file, "host", run->host.name);
    sealed_field(&file, "hardware", run->host.hardware);
    sealed_field(&file, "machine", run->machine);
    if (run->conditions)
        sealed_field(&file, "conditions", run->conditions);
    if (run->toolchain)
        sealed_field(&file, "toolchain", run->toolchain);
    sealed_field(&file, "seconds", arena_printf(arena, "%.3f", run->seconds));
    sealed_end_fields(&file);
    codec_encode(&file, run->table);
    return sealed_write(&file, fs_join(arena, store->dir, name), err);
}

int store_save_run(struct run *run, struct arena *arena, const struct store *store,
                   const struct run_key *key, bool new_generation, struct error *err)
{
    const char *folder = host_folder(arena, store, key);
    struct strlist names = {0};
    const int rc = list_folder(&names, arena, store, folder, err);
    if (rc < 0)
        return rc;
    struct position last = last_position(&names);
    if (new_generation || !last.generation)
        last = (struct position){.generation = last.generation + 1};
    return save_run(run, arena, store,
                    arena_printf(arena, "%s/%06lu-%06lu-%s.run", folder, last.generation,
                                 last.number + 1, clock_unique_id().text),
                    "full", err);
}

static const char *comparison_file(struct arena *arena, struct digest comparison, const char *name)
{
    return arena_printf(arena, "comparisons/%s/%s", digest_hex(comparison).text, name);
}

int store_save_confirming_run(struct run *run, struct arena *arena, const struct store *store,
                              struct digest comparison, struct error *err)
{
    const char *name = arena_printf(arena, "%s.run", clock_unique_id().text);
    return save_run(run, arena, store, comparison_file(arena, comparison, name), "open-points",
                    err);
}

const char *store_record_name(struct arena *arena, struct digest comparison)
{
    return comparison_file(arena, comparison, "record");
}

const char *store_record_path(struct arena *arena, const struct store *store,
                              struct digest comparison)
{
    return fs_join(arena, store->dir, store_record_name(arena, comparison));
}

int store_save_record(const struct store *store, struct digest comparison,
                      const struct record *record, struct error *err)
{
    struct arena arena = {0};
    struct buffer file = {0};
    store_begin_file(&file, STORE_RECORD, store_record_name(&arena, comparison), clock_wall());
    sealed_field(&file, "state", record->finished ? "finished" : "confirming");
    if (!record->version1)
        sealed_field(&file, "procedure", "2");
    sealed_field(&file, "rule", digest_hex(record->rule).text);
    sealed_field(&file, "full-runs", arena_printf(&arena, "%zu", record->full));
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        sealed_field(&file, arena_printf(&arena, "%s-inputs", side_name(side)),
                     digest_hex(record->inputs[side]).text);
        for (size_t i = 0; i < record->runs[side].count; i++)
            sealed_field(&file, side_name(side), pulled_strip(record->runs[side].items[i].name));
    }
    sealed_end_fields(&file);
    const int rc = sealed_write(&file, store_record_path(&arena, store, comparison), err);
    arena_free(&arena);
    return rc;
}

int store_load_record(struct record *out, struct arena *arena, const struct store *store,
                      struct digest comparison, struct error *err)
{
    return store_load_named_record(out, arena, store, store_record_name(arena, comparison), err);
}

void store_list_records(struct strlist *out, struct arena *arena, const struct store *store,
                        struct digest comparison)
{
    const char *own = store_record_name(arena, comparison);
    const struct strlist pulled = pulled_versions(arena, store->dir, own, STORE_RECORD);
    strlist_push(out, arena, own);
    strlist_extend(out, arena, &pulled);
}

int store_load_named_record(struct record *out, struct arena *arena, const struct store *store,
                            const char *name, struct error *err)
{
    struct sealed file;
    int rc = sealed_read(&file, arena, fs_join(arena, store->dir, name), STORE_RECORD, err);
    buffer_free(&file.bytes);
    if (rc == ERR_DAMAGED)
        return store_set_aside(store, name, "the record of this comparison is damaged", err);

    struct run_list runs[SIDE_COUNT] = {0};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct strlist names = {0};
        sealed_texts(&names, arena, &file, side_name(side));
        for (size_t i = 0; rc == 0 && i < names.count; i++) {
            struct run run;
            rc = store_load_run(&run, arena, store,
                                pulled_locate(arena, store->dir, names.items[i]), err);
            if (rc == 0)
                *ARENA_PUSH(arena, runs[side].items, runs[side].count) = run;
        }
    }
    if (rc < 0) {
        run_list_clear(&runs[SIDE_BASELINE]);
        run_list_clear(&runs[SIDE_CURRENT]);
        return rc == ERR_NOT_FOUND ? 0 : rc;
    }
    memcpy(out->runs, runs, sizeof runs);
    out->full = strtoul(sealed_text(&file, "full-runs"), NULL, 10);
    out->finished = text_equal(sealed_text(&file, "state"), "finished");
    out->version1 = !*sealed_text(&file, "procedure");
    return 0;
}

static const char *explanation_file(struct arena *arena, struct digest key)
{
    return fs_join(arena, "explanations", digest_hex(key).text);
}

int store_save_explanation(const struct store *store, struct digest key, const char *stage,
                           const char *text, struct error *err)
{
    struct arena arena = {0};
    struct buffer file = {0};
    const char *name = explanation_file(&arena, key);
    store_begin_file(&file, STORE_EXPLANATION, name, clock_wall());
    sealed_field(&file, "stage", stage);
    sealed_field(&file, "text", text);
    sealed_end_fields(&file);
    const int rc = sealed_write(&file, fs_join(&arena, store->dir, name), err);
    arena_free(&arena);
    return rc;
}

int store_load_explanation(const char **stage, const char **text, struct arena *arena,
                           const struct store *store, struct digest key, struct error *err)
{
    const char *name = explanation_file(arena, key);
    if (!store->without_pulled && fs_is_gone(fs_join(arena, store->dir, name))) {
        const struct strlist pulled = pulled_versions(arena, store->dir, name, STORE_EXPLANATION);
        name = pulled.count ? pulled.items[0] : name;
    }
    struct sealed file;
    const int rc =
        sealed_read(&file, arena, fs_join(arena, store->dir, name), STORE_EXPLANATION, err);
    buffer_free(&file.bytes);
    if (rc < 0)
        return rc;
    *stage = sealed_text(&file, "stage");
    *text = sealed_text(&file, "text");
    return 0;
}
