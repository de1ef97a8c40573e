#include "cache/verify.h"

#include <string.h>

#include "base/fs.h"
#include "base/process.h"
#include "cache/build_cache.h"
#include "cache/census.h"
#include "cache/nights.h"
#include "cache/observations.h"
#include "cache/pulled.h"
#include "cache/sealed.h"
#include "cache/store.h"
#include "results/codec.h"

/* Another process may be reading a folder of objects, so only gc may remove one. */
enum remedy { REMEDY_REMOVE, REMEDY_SET_ASIDE, REMEDY_NONE };

struct method {
    const char *sealed_as; /* its kind in cache/sealed.h; or else */
    int (*check)(const char *path, struct error *err);
    enum remedy remedy;
    const char *next;
};

static const struct method methods[ITEM_KIND_COUNT] = {
    [ITEM_RUN] = {STORE_RUN, NULL, REMEDY_SET_ASIDE,
                  "it is measured again when a comparison needs it"},
    [ITEM_CONFIRMING_RUN] = {STORE_RUN, NULL, REMEDY_SET_ASIDE,
                             "repeating its comparison confirms the suspects again"},
    [ITEM_RECORD] = {STORE_RECORD, NULL, REMEDY_SET_ASIDE,
                     "repeating its comparison judges it afresh, on the cached runs"},
    [ITEM_EXPLANATION] = {STORE_EXPLANATION, NULL, REMEDY_REMOVE,
                          "it is worked out again when needed"},
    [ITEM_OBSERVATION] = {OBSERVATIONS_KIND, NULL, REMEDY_REMOVE,
                          "its commit is traced again when needed"},
    [ITEM_TOOLCHAIN_LIST] = {OBSERVATIONS_KIND, NULL, REMEDY_REMOVE,
                             "the runs that name it are measured again when needed"},
    [ITEM_NIGHT] = {NIGHTS_KIND, NULL, REMEDY_REMOVE,
                    "the next 'history --since-last' of its test starts from --range"},
    [ITEM_SLURM_PAIR] = {"outcome", NULL, REMEDY_REMOVE,
                         "its comparison is submitted again when repeated"},
    [ITEM_BUILD] = {NULL, build_cache_check, REMEDY_REMOVE, "it is compiled again when needed"},
    [ITEM_OBJECTS] = {NULL, objects_check, REMEDY_NONE,
                      "run 'sweepdiff cache gc'; what is needed is then fetched or made again"},
};

static int check_sealed(const char *path, const char *kind, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct sealed file;
    struct table *table = NULL;
    int rc = sealed_read(&file, &arena, path, kind, err);
    if (rc == 0 && strcmp(kind, STORE_RUN) == 0 &&
        (rc = codec_decode(&table, file.body, file.body_size, path, err)) == 0)
        table_free(table);
    buffer_free(&file.bytes);
    return rc;
}

struct checking {
    struct verification *out;
    struct arena *arena;
    struct store store;
    bool repair;
};

static void add_flaw(struct checking *checking, struct flaw flaw)
{
    *ARENA_PUSH(checking->arena, checking->out->flaws, checking->out->flaw_count) = flaw;
    checking->out->counts[flaw.kind]++;
}

static int add_damage(struct checking *checking, const struct item *item, struct error *err)
{
    const struct method *method = &methods[item->kind];
    struct flaw flaw = {FLAW_DAMAGED, item, arena_strdup(checking->arena, err->cause),
                        method->next};
    int rc = 0;
    const bool aside = method->remedy == REMEDY_SET_ASIDE;
    if (checking->repair && method->remedy != REMEDY_NONE) {
        rc = aside ? store_set_aside(&checking->store, item->path + strlen(checking->store.dir) + 1,
                                     "", err)
                   : fs_remove(item->path, err);
        pulled_forget(checking->store.dir);
        flaw.next = arena_printf(checking->arena, "it was %s; %s", aside ? "set aside" : "removed",
                                 method->next);
    }
    add_flaw(checking, flaw);
    return rc;
}

static int check_item(struct checking *checking, const struct item *item, struct error *err)
{
    const struct method *method = &methods[item->kind];
    if (!method->next)
        return 0;
    const int rc = method->check ? method->check(item->path, err)
                                 : check_sealed(item->path, method->sealed_as, err);
    /* Another process may have removed it since the inventory. */
    if (rc == ERR_NOT_FOUND || rc == ERR_INTERRUPTED)
        return 0;
    checking->out->checked[item->kind]++;
    if (rc == ERR_DAMAGED)
        return add_damage(checking, item, err);
    if (rc < 0)
        add_flaw(checking,
                 (struct flaw){rc == ERR_INPUT ? FLAW_NEWER : FLAW_UNREADABLE, item,
                               arena_strdup(checking->arena, err->cause),
                               rc == ERR_INPUT ? "it is kept for that release"
                                               : "it is kept; check its permissions and the disk"});
    return 0;
}

static void check_records(struct checking *checking, const struct home *home,
                          const struct inventory *inventory)
{
    struct census census;
    census_take(&census, checking->arena, home, inventory);
    for (size_t i = 0; i < census.record_count; i++) {
        const char *lost = census_lost_run(&census.records[i]);
        if (lost)
            add_flaw(checking,
                     (struct flaw){FLAW_INCOMPLETE, census.records[i].item,
                                   arena_printf(checking->arena, "its run %s is gone or set aside",
                                                fs_base_name(lost)),
                                   methods[ITEM_RECORD].next});
    }
}

int verify_inventory(struct verification *out, struct arena *arena, const struct home *home,
                     const struct inventory *inventory, bool repair, struct error *err)
{
    *out = (struct verification){0};
    struct checking checking = {.out = out,
                                .arena = arena,
                                .store = store_open(arena, home, (struct host){0}, NULL),
                                .repair = repair};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < inventory->count; i++) {
        rc = check_item(&checking, &inventory->items[i], err);
        if (rc == 0)
            rc = process_check_interrupt(err);
    }
    if (rc == 0)
        check_records(&checking, home, inventory);
    return rc;
}
