#include "repo/reverts.h"

#include <stdlib.h>
#include <string.h>

#include "base/dictionary.h"
#include "base/text.h"
#include "repo/internal.h"

/* A larger commit is known by its first files. */
enum { MOST_FILES = 200, SHORTEST_ID = 7 };

struct file_change {
    const char *file; /* as git heads its part of a diff */
    const char *blobs[2];
    struct strlist removed;
    struct strlist added;
};

/* What a commit does to the one that is asked about. */
enum effect { EFFECT_NONE, EFFECT_APPLIES, EFFECT_REVERTS };

struct node {
    struct strlist parents;
    struct strlist named; /* the ids, perhaps short, that its message says it reverts */
    struct file_change *changes;
    size_t change_count;
    enum effect effect;
};

/* The commit that is asked about, then its descendants with parents before children. */
struct lineage {
    struct arena *arena;
    struct dictionary ids;
    struct node *nodes;
    size_t count;
};

static struct node *add_node(struct lineage *lineage, const char *id, struct strlist parents)
{
    dictionary_add(&lineage->ids, lineage->arena, id);
    struct node *node = ARENA_PUSH(lineage->arena, lineage->nodes, lineage->count);
    *node = (struct node){.parents = parents};
    return node;
}

static struct strlist words_of(struct arena *arena, const char *text)
{
    struct strlist words = {0};
    git_split(&words, arena,
              &(struct buffer){.data = arena_strdup(arena, text), .size = strlen(text)}, ' ');
    return words;
}

static int read_descendants(struct lineage *lineage, struct repo *repo, const char *to,
                            struct error *err)
{
    static const char phrase[] = "This reverts commit ";
    struct arena *arena = lineage->arena;
    struct strlist lines = {0};
    /* A line of a message cannot pass for the "commit <id> <parents>" before it: each is indented.
     */
    const int rc =
        git_lines(&lines, arena, &repo->location,
                  GIT_ARGS("rev-list", "--ancestry-path", "--topo-order", "--reverse", "--parents",
                           "--format=%w(0,1,1)%B", to,
                           arena_printf(arena, "^%s", lineage->ids.texts.items[0]), "--"),
                  NULL, err);
    struct node *node = lineage->nodes;
    for (size_t i = 0; i < lines.count; i++) {
        const char *named = strstr(lines.items[i], phrase);
        if (text_starts_with(lines.items[i], "commit ")) {
            const struct strlist words = words_of(arena, lines.items[i]);
            node = add_node(lineage, words.items[1],
                            (struct strlist){.items = words.items + 2, .count = words.count - 2});
        } else if (named) {
            named += strlen(phrase);
            const size_t length = strspn(named, "0123456789abcdef");
            if (length >= SHORTEST_ID)
                strlist_push(&node->named, arena, arena_strndup(arena, named, length));
        }
    }
    return rc;
}

static struct file_change *add_change(struct arena *arena, struct node *node, const char *file)
{
    struct file_change *change = ARENA_PUSH(arena, node->changes, node->change_count);
    *change = (struct file_change){.file = file};
    return change;
}

static void parse_diffs(struct lineage *lineage, const struct strlist *lines)
{
    struct arena *arena = lineage->arena;
    struct node *node = lineage->nodes;
    struct file_change *change = NULL;
    bool in_hunk = false;
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        if (in_hunk && (*line == '-' || *line == '+')) {
            strlist_push(*line == '-' ? &change->removed : &change->added, arena, line + 1);
        } else if (text_starts_with(line, "diff --git ")) {
            change = add_change(arena, node, line);
            in_hunk = false;
        } else if (change && text_starts_with(line, "@@")) {
            in_hunk = true;
        } else if (change && text_starts_with(line, "index ") && strstr(line, "..")) {
            const char *before = line + strlen("index ");
            const char *after = strstr(line, "..") + 2;
            change->blobs[0] = arena_strndup(arena, before, strcspn(before, "."));
            change->blobs[1] = arena_strndup(arena, after, strcspn(after, " "));
        } else if (*line == ':' && strchr(line, '\t')) {
            /* ":<mode> <mode> <blob> <blob> <status>\t<path>" */
            const struct strlist words = words_of(arena, line);
            change = add_change(arena, node, strchr(line, '\t'));
            memcpy((void *)change->blobs, (const void *)(words.items + 2), sizeof change->blobs);
        } else if (dictionary_has(&lineage->ids, line)) {
            node = &lineage->nodes[dictionary_find(&lineage->ids, line)];
            change = NULL;
            in_hunk = false;
        }
    }
}

/* Later merges are left out: what they bring is in commits of its own. */
static int read_changes(struct lineage *lineage, struct repo *repo, const struct strlist *files,
                        struct error *err)
{
    struct arena *arena = lineage->arena;
    SCOPED(buffer) input = {0};
    for (size_t i = 0; i < lineage->count; i++)
        if (i == 0 || lineage->nodes[i].parents.count == 1)
            buffer_printf(&input, "%s %s\n", lineage->ids.texts.items[i],
                          lineage->nodes[i].parents.items[0]);
    struct strlist args = {0};
    strlist_pushv(&args, arena, "diff-tree", "--stdin", "-r", "--no-renames", "--full-index",
                  repo->promisors.count ? "--raw" : "--unified=0", "--", NULL);
    for (size_t i = 0; i < files->count && i < MOST_FILES; i++)
        strlist_pushf(&args, arena, ":(top,literal)%s", files->items[i]);
    struct strlist lines = {0};
    const int rc = git_lines(&lines, arena, &repo->location, args.items, &input, err);
    parse_diffs(lineage, &lines);
    return rc;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Whether `all` has each line of `some` as often. Sorts both. */
static bool holds_lines(const struct strlist *all, const struct strlist *some)
{
    if (!some->count || some->count > all->count)
        return !some->count;
    qsort((void *)all->items, all->count, sizeof *all->items, by_text);
    qsort((void *)some->items, some->count, sizeof *some->items, by_text);
    size_t found = 0;
    for (size_t i = 0; i < all->count && found < some->count; i++)
        found += text_equal(all->items[i], some->items[found]);
    return found == some->count;
}

static bool takes_back(const struct file_change *later, const struct file_change *change)
{
    if (!text_equal(later->file, change->file) || !later->blobs[1])
        return false;
    if (text_equal(later->blobs[1], change->blobs[0]))
        return true;
    /* A file that is gone may only have moved. */
    const bool is_gone = !later->blobs[1][strspn(later->blobs[1], "0")];
    return !is_gone && change->removed.count + change->added.count > 0 &&
           holds_lines(&later->removed, &change->added) &&
           holds_lines(&later->added, &change->removed);
}

static size_t files_taken_back(const struct node *later, const struct node *node)
{
    size_t count = 0;
    for (size_t i = 0; i < later->change_count; i++)
        for (size_t j = 0; j < node->change_count; j++)
            count += takes_back(&later->changes[i], &node->changes[j]);
    return count;
}

static enum effect effect_of_message(const struct lineage *lineage, size_t index)
{
    const struct strlist *named = &lineage->nodes[index].named;
    for (size_t i = index; named->count && i-- > 0;)
        for (size_t j = 0; lineage->nodes[i].effect != EFFECT_NONE && j < named->count; j++)
            if (text_starts_with(lineage->ids.texts.items[i], named->items[j]))
                return lineage->nodes[i].effect == EFFECT_APPLIES ? EFFECT_REVERTS : EFFECT_APPLIES;
    return EFFECT_NONE;
}

/* The same lines may have been changed in another place, so a message that names another commit
 * of its own history is believed. After a rebase it names none. */
static bool names_an_ancestor(const struct lineage *lineage, size_t index, struct repo *repo)
{
    const struct strlist *named = &lineage->nodes[index].named;
    for (size_t i = 0; i < named->count; i++) {
        struct commit other;
        struct commit base;
        struct error absent;
        if (repo_resolve(&other, lineage->arena, repo, named->items[i], &absent) == 0 &&
            repo_merge_base(&base, lineage->arena, repo, other.id, lineage->ids.texts.items[index],
                            &absent) == 0 &&
            text_equal(base.id, other.id))
            return true;
    }
    return false;
}

static struct reverts follow(struct arena *arena, struct lineage *lineage, struct repo *repo)
{
    struct reverts reverts = {0};
    struct node *first = lineage->nodes;
    first->effect = EFFECT_APPLIES;
    for (size_t i = 1; i < lineage->count; i++) {
        struct node *node = &lineage->nodes[i];
        if (node->parents.count > 1 && !dictionary_has(&lineage->ids, node->parents.items[0])) {
            node->effect = reverts.standing ? EFFECT_NONE : EFFECT_APPLIES;
            continue;
        }
        size_t files = files_taken_back(node, first);
        node->effect = effect_of_message(lineage, i);
        if (node->effect == EFFECT_NONE && files && !repo->promisors.count &&
            names_an_ancestor(lineage, i, repo))
            files = 0;
        if (node->effect == EFFECT_NONE && files && files >= first->change_count)
            node->effect = EFFECT_REVERTS;
        if (node->effect == EFFECT_APPLIES) {
            reverts.standing = NULL;
        } else if (node->effect == EFFECT_REVERTS || files) {
            const struct revert revert = {arena_strdup(arena, lineage->ids.texts.items[i]),
                                          node->effect == EFFECT_REVERTS};
            *ARENA_PUSH(arena, reverts.items, reverts.count) = revert;
            reverts.standing = revert.is_whole ? revert.commit : reverts.standing;
        }
    }
    return reverts;
}

int reverts_find(struct reverts *out, struct arena *arena, struct repo *repo, const char *commit,
                 const char *to, const struct path_set *set, struct error *err)
{
    SCOPED(arena) scratch = {0};
    struct lineage lineage = {.arena = &scratch};
    struct strlist files = {0};
    struct commit first;
    int rc = repo_resolve(&first, &scratch, repo, commit, err);
    if (rc < 0)
        return rc;
    add_node(&lineage, first.id, first.parents);
    rc = read_descendants(&lineage, repo, to, err);
    if (rc == 0 && lineage.count > 1 && first.parents.count)
        rc = repo_changed_files(&files, &scratch, repo, first.parents.items[0], first.id, set, err);
    if (rc == 0 && files.count)
        rc = read_changes(&lineage, repo, &files, err);
    if (rc == 0)
        *out = follow(arena, &lineage, repo);
    return rc;
}
