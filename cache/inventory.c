#include "cache/inventory.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "cache/names.h"
#include "cache/pool.h"
#include "cache/pulled.h"

#define OWN "store/v1/"
#define THEIRS OWN PULLED
#define ID NAME_ID
#define KEY NAME_KEY
#define HEX2 NAME_HEX2
#define HEX8 NAME_HEX8
#define HEX12 HEX8 HEX2 HEX2
#define REPORTS "reports/*/*/" HEX12 "_vs_" HEX12 "_*/"

enum { BLOCK_BYTES = 512 };

static const struct item_kind_info kinds[ITEM_KIND_COUNT] = {
    [ITEM_RUN] = {"runs", "runs", "store"},
    [ITEM_CONFIRMING_RUN] = {"confirming_runs", "confirming runs", "store"},
    [ITEM_RUN_ASIDE] = {"runs_aside", "runs set aside", "store"},
    [ITEM_RECORD] = {"records", "records of comparisons", "store"},
    [ITEM_RECORD_ASIDE] = {"records_aside", "records set aside", "store"},
    [ITEM_EXPLANATION] = {"explanations", "explanations", "store"},
    [ITEM_OBSERVATION] = {"observations", "lists of what runs read", "store"},
    [ITEM_TOOLCHAIN_LIST] = {"toolchain_lists", "lists of toolchains", "store"},
    [ITEM_NIGHT] = {"nights", "records of nights", "nights"},
    [ITEM_UNPUBLISHED] = {"unpublished", "unpublished sweeps", "unpublished"},
    [ITEM_REPORT] = {"reports", "files of reports", "reports"},
    [ITEM_WORKTREE] = {"worktrees", "worktrees", "worktrees"},
    [ITEM_OBJECTS] = {"objects", "folders of git objects", "repos"},
    [ITEM_BUILD] = {"builds", "compiled kernels", "builds"},
    [ITEM_LOG] = {"logs", "logs", "logs"},
    [ITEM_SLURM_BATCH] = {"slurm_batches", "Slurm batches", "slurm"},
    [ITEM_SLURM_PAIR] = {"slurm_pairs", "Slurm outcomes", "slurm"},
    [ITEM_TOOLCHAIN] = {"toolchains", "SFPI toolchains", "sfpi"},
    [ITEM_SHARED_OUTPUT] = {"shared_outputs", "marks of shared output", "shared-outputs"},
    [ITEM_TEMPORARY] = {"temporary", "half-written files", ""},
};

/* Where one kind lies. Each part of the pattern is for fnmatch, with ksh's groups. */
static const struct place {
    enum item_kind kind;
    const char *pattern; /* it ends in a slash for a folder */
    const char *witness; /* a file that must be beside it, where other tools use the same names */
} places[] = {
    {ITEM_RUN, OWN NAME_RUN, NULL},
    {ITEM_RUN_ASIDE, OWN NAME_RUN ".aside", NULL},
    {ITEM_CONFIRMING_RUN, OWN NAME_CONFIRMING_RUN, NULL},
    {ITEM_RUN_ASIDE, OWN NAME_CONFIRMING_RUN ".aside", NULL},
    {ITEM_RECORD, OWN NAME_RECORD, NULL},
    {ITEM_RECORD_ASIDE, OWN NAME_RECORD ".aside", NULL},
    {ITEM_EXPLANATION, OWN NAME_EXPLANATION, NULL},
    {ITEM_OBSERVATION, OWN NAME_SOURCES, NULL},
    {ITEM_OBSERVATION, OWN NAME_SEEN, NULL},
    {ITEM_TOOLCHAIN_LIST, OWN NAME_TOOLCHAIN, NULL},
    {ITEM_RUN, THEIRS NAME_RUN, NULL},
    {ITEM_RUN_ASIDE, THEIRS NAME_RUN ".aside", NULL},
    {ITEM_CONFIRMING_RUN, THEIRS NAME_CONFIRMING_RUN, NULL},
    {ITEM_RUN_ASIDE, THEIRS NAME_CONFIRMING_RUN ".aside", NULL},
    {ITEM_RECORD, THEIRS NAME_RECORD "-" KEY, NULL},
    {ITEM_RECORD_ASIDE, THEIRS NAME_RECORD "-" KEY ".aside", NULL},
    {ITEM_EXPLANATION, THEIRS NAME_EXPLANATION "/" KEY, NULL},
    {ITEM_OBSERVATION, THEIRS NAME_SOURCES, NULL},
    {ITEM_OBSERVATION, THEIRS NAME_SEEN "/" KEY, NULL},
    {ITEM_TOOLCHAIN_LIST, THEIRS NAME_TOOLCHAIN, NULL},
    {ITEM_NIGHT, "nights/v1/*/*/*/" KEY, NULL},
    {ITEM_UNPUBLISHED, "unpublished/" ID "/", NULL},
    {ITEM_REPORT,
     REPORTS "regression_report.@(md|points.csv|regressions.csv|html|junit.xml|verdict.json|"
             "baseline.folded|current.folded)",
     "regression_report.verdict.json"},
    {ITEM_REPORT, REPORTS "bisect_report.@(md|html|json)", NULL},
    {ITEM_REPORT, "reports/*/*/trace_" HEX12 "/*.trace.json", NULL},
    {ITEM_REPORT,
     "reports/history/" HEX12 "_to_" HEX12 "_" HEX8 "/history_report.@(md|html|verdict.json)",
     NULL},
    {ITEM_REPORT, "reports/impact/*_" HEX8 "/*_*.@(csv|html)", NULL},
    {ITEM_OBJECTS, "repos/" ID "?(-sha256)/@(objects|lfs|mirror-" ID "|remote)/", NULL},
    {ITEM_BUILD, "builds/v1/" HEX2 "/" KEY, NULL},
    {ITEM_LOG, "logs/*/" HEX12 "_" HEX8 "_@(build|run|profile).log", NULL},
    {ITEM_SLURM_BATCH, "slurm/v1/batches/" ID "/", NULL},
    {ITEM_SLURM_PAIR, "slurm/v1/pairs/" KEY, NULL},
    {ITEM_TOOLCHAIN, "sfpi/*/", NULL},
    {ITEM_SHARED_OUTPUT, "shared-outputs/" KEY, NULL},
};

const struct item_kind_info *item_kind_info(enum item_kind kind)
{
    return &kinds[kind];
}

void tally_add(struct tally *tally, const struct item *item)
{
    tally->count++;
    tally->bytes += item->bytes;
}

/* What vanishes or cannot be read meanwhile counts for nothing. */
static uint64_t disk_use(const char *path)
{
    struct stat info;
    if (lstat(path, &info) < 0)
        return 0;
    uint64_t bytes = (uint64_t)info.st_blocks * BLOCK_BYTES;
    SCOPED(arena) arena = {0};
    struct strlist names = {0};
    if (S_ISDIR(info.st_mode) && !process_interrupted())
        fs_list(&names, &arena, path, ERROR_IGNORED);
    for (size_t i = 0; i < names.count; i++)
        bytes += disk_use(fs_join(&arena, path, names.items[i]));
    return bytes;
}

struct walk {
    struct inventory *out;
    struct arena *arena;
    struct strlist parts[COUNT_OF(places)];
};

/* A bit for each of the places. */
typedef uint64_t place_set;

static void note_link(struct inventory *inventory, struct arena *arena, const char *path)
{
    strlist_pushf(&inventory->notes, arena, "'%s' is a link, and was not followed", path);
}

static void add_item(struct walk *walk, enum item_kind kind, const char *path,
                     const struct stat *info)
{
    *ARENA_PUSH(walk->arena, walk->out->items, walk->out->count) = (struct item){
        .kind = kind,
        .path = arena_strdup(walk->arena, path),
        .bytes = S_ISDIR(info->st_mode) ? disk_use(path) : (uint64_t)info->st_blocks * BLOCK_BYTES,
        .modified = (double)info->st_mtime};
}

/* Of the places that lead through this folder: the kind that `name` is if it has the type `*type`,
 * or ITEM_KIND_COUNT; and in `*deeper` those that lead on through it. */
static enum item_kind classify(place_set *deeper, mode_t *type, const struct walk *walk,
                               const char *name, const struct strlist *siblings, size_t depth,
                               place_set live)
{
    enum item_kind kind = ITEM_KIND_COUNT;
    const bool temporary = fnmatch(FS_TEMPORARY_PREFIX ID, name, 0) == 0;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (!(live >> i & 1))
            continue;
        const bool last = depth + 1 == walk->parts[i].count;
        const bool folder = text_ends_with(places[i].pattern, "/");
        if (last && !folder && temporary)
            return ITEM_TEMPORARY;
        if (fnmatch(walk->parts[i].items[depth], name, FNM_EXTMATCH | FNM_PERIOD) != 0)
            continue;
        if (!last) {
            *deeper |= (place_set)1 << i;
        } else if (!places[i].witness || strlist_sorted_has(siblings, places[i].witness)) {
            kind = places[i].kind;
            *type = folder ? S_IFDIR : S_IFREG;
        }
    }
    return kind;
}

static int walk_folder(struct walk *walk, const char *dir, size_t depth, place_set live,
                       struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist names = {0};
    int rc = fs_list(&names, &arena, dir, err);
    if (rc == ERR_IO && depth > 0) {
        strlist_pushf(&walk->out->notes, walk->arena, "%s: %s", err->what, err->cause);
        walk->out->incomplete = true;
    }
    if (rc == ERR_NOT_FOUND || depth > 0)
        rc = process_check_interrupt(err);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        place_set deeper = 0;
        mode_t type = S_IFREG;
        const enum item_kind kind =
            classify(&deeper, &type, walk, names.items[i], &names, depth, live);
        const char *path = fs_join(&arena, dir, names.items[i]);
        struct stat info;
        if ((kind == ITEM_KIND_COUNT && !deeper) || lstat(path, &info) < 0)
            continue;
        if (S_ISLNK(info.st_mode))
            note_link(walk->out, walk->arena, path);
        else if (kind != ITEM_KIND_COUNT && (info.st_mode & S_IFMT) == type)
            add_item(walk, kind, path, &info);
        else if (deeper && S_ISDIR(info.st_mode))
            rc = walk_folder(walk, path, depth + 1, deeper, err);
    }
    return rc;
}

int inventory_add_home(struct inventory *inventory, struct arena *arena, const struct home *home,
                       struct error *err)
{
    struct walk walk = {.out = inventory, .arena = arena};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        strlist_split(&walk.parts[i], arena, places[i].pattern, "/");
    return walk_folder(&walk, home->dir, 0, ((place_set)1 << COUNT_OF(places)) - 1, err);
}

int inventory_add_pool(struct inventory *inventory, struct arena *arena, const struct home *home,
                       struct error *err)
{
    struct stat info;
    if (lstat(home->worktrees, &info) == 0 && S_ISLNK(info.st_mode)) {
        note_link(inventory, arena, home->worktrees);
        return 0;
    }
    struct strlist slots = {0};
    struct strlist leased = {0};
    const int rc = worktree_list(&slots, &leased, arena, home->worktrees, err);
    const size_t idle = slots.count;
    strlist_extend(&slots, arena, &leased);
    for (size_t i = 0; i < slots.count; i++)
        *ARENA_PUSH(arena, inventory->items, inventory->count) =
            (struct item){.kind = ITEM_WORKTREE,
                          .path = slots.items[i],
                          .bytes = disk_use(slots.items[i]),
                          .leased = i >= idle};
    return rc < 0 ? rc : process_check_interrupt(err);
}

int inventory_take(struct inventory *out, struct arena *arena, const struct home *home,
                   struct error *err)
{
    *out = (struct inventory){0};
    const int rc = inventory_add_home(out, arena, home, err);
    return rc < 0 ? rc : inventory_add_pool(out, arena, home, err);
}
