#include "measure/observed/known.h"

#include <string.h>

#include "base/fs.h"
#include "repo/sources.h"

/* Each costs a look at every commit that is not known yet. */
enum { MOST_STORED_LISTS = 64 };

static struct digest list_digest(const struct strlist *list)
{
    struct digest digest = {0};
    digest_add_list(&digest, list);
    return digest;
}

static void copy_texts(struct strlist *out, struct arena *arena, const struct strlist *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        strlist_push(out, arena, arena_strdup(arena, texts->items[i]));
}

/* {0} when the repository cannot say, which the checkout will report. */
static struct digest state_at(const struct known *known, const struct strlist *sources,
                              const char *commit)
{
    const struct job *job = known->job;
    struct digest state;
    return repo_sources_state(&state, job->repo, commit, &job->recipe.inputs, sources,
                              ERROR_IGNORED) < 0
               ? (struct digest){0}
               : state;
}

static struct digest state_once(struct known *known, size_t list, const char *commit)
{
    struct arena *arena = known->job->arena;
    SCOPED(arena) scratch = {0};
    const char *question = arena_printf(&scratch, "%zu %s", list, commit);
    size_t count = known->asked.texts.count;
    size_t index = dictionary_find(&known->asked, question);
    if (index == DICTIONARY_NONE) {
        index = dictionary_add(&known->asked, arena, arena_strdup(arena, question));
        *ARENA_PUSH(arena, known->states, count) = state_at(known, &known->lists[list], commit);
    }
    return known->states[index];
}

/* `*is_new` tells that the place was empty until now. */
static struct observation **place_of(bool *is_new, struct known *known, struct digest name)
{
    struct arena *arena = known->job->arena;
    size_t count = known->names.texts.count;
    size_t index = dictionary_find(&known->names, digest_hex(name).text);
    *is_new = index == DICTIONARY_NONE;
    if (*is_new) {
        index = dictionary_add(&known->names, arena, arena_strdup(arena, digest_hex(name).text));
        *ARENA_PUSH(arena, known->observations, count) = NULL;
    }
    return &known->observations[index];
}

static struct digest clone_of(const struct known *known)
{
    struct digest clone = {0};
    digest_add_text(&clone, repo_root(known->job->repo));
    return clone;
}

/* One that was made from another clone could not tell which of its files are of our checkout. */
static bool suits_clone(const struct known *known, const struct observation *stored)
{
    const char *root = repo_root(known->job->repo);
    if (digest_equal(stored->clone, clone_of(known)))
        return true;
    SCOPED(arena) arena = {0};
    struct strlist facts = {0};
    strlist_extend(&facts, &arena, &stored->facts);
    observations_load_toolchain(&facts, &arena, known->store, digest_hex(stored->toolchain).text,
                                ERROR_IGNORED);
    for (size_t i = 0; root && i < facts.count; i++)
        if (strstr(facts.items[i], fs_join(&arena, root, "")))
            return false;
    return !stored->checkout.count;
}

/* Of the stored observations with that name which hold here, a settled one if there is any. */
static bool load_holding(struct observation *out, struct arena *arena, struct known *known,
                         struct digest name)
{
    struct observation *stored = NULL;
    const size_t count = observations_load(&stored, arena, known->store, known->test, name);
    const struct observation *best = NULL;
    for (size_t i = 0; i < count && !(best && best->settled); i++)
        if ((!best || stored[i].settled) && suits_clone(known, &stored[i]) &&
            !facts_first_changed(&known->finder, &stored[i].facts) &&
            !known_toolchain_change(known, digest_hex(stored[i].toolchain).text))
            best = &stored[i];
    if (best)
        *out = *best;
    return best != NULL;
}

static const struct observation *find_by_list(struct known *known, size_t list, const char *commit)
{
    struct arena *arena = known->job->arena;
    const struct digest name = state_once(known, list, commit);
    bool is_new = false;
    struct observation **place = place_of(&is_new, known, name);
    SCOPED(arena) scratch = {0};
    struct observation stored;
    if (is_new && !known->ignores_stored && load_holding(&stored, &scratch, known, name)) {
        struct observation *kept = *place = arena_alloc(arena, 1, sizeof *kept);
        *kept = stored;
        kept->sources = known->lists[list];
        kept->facts = kept->checkout = kept->installed = (struct strlist){0};
        copy_texts(&kept->installed, arena, &stored.installed);
        copy_texts(&kept->checkout, arena, &stored.checkout);
    }
    return *place;
}

static void load_lists(struct known *known)
{
    if (!known->has_stored_lists && !known->ignores_stored)
        known->list_count = observations_load_sources(&known->lists, known->job->arena,
                                                      known->store, known->test, MOST_STORED_LISTS);
    known->has_stored_lists = true;
}

const struct observation *known_find(struct known *known, const char *commit)
{
    load_lists(known);
    const struct observation *best = NULL;
    for (size_t list = known->list_count; list-- > 0 && !(best && best->settled);) {
        const struct observation *found = find_by_list(known, list, commit);
        best = found && (!best || found->settled) ? found : best;
    }
    return best;
}

bool known_covers(struct known *known, const struct observation *observation, const char *commit)
{
    return observation && observation->settled && !observation->doubtful &&
           digest_equal(state_at(known, &observation->sources, commit), observation->name);
}

int known_add(struct known *known, struct observation *observation, const char *commit,
              struct error *err)
{
    const struct job *job = known->job;
    struct inputs inputs = {0};
    int rc = repo_inputs(&inputs, job->arena, job->repo, commit, &job->recipe.inputs, err);
    if (rc == 0)
        rc = repo_sources_state(&observation->name, job->repo, commit, &job->recipe.inputs,
                                &observation->sources, err);
    if (rc < 0)
        return rc;
    observation->inputs = inputs.digest;
    observation->clone = clone_of(known);
    load_lists(known);
    const struct digest own = list_digest(&observation->sources);
    size_t list = known->list_count;
    while (list > 0 && !digest_equal(list_digest(&known->lists[list - 1]), own))
        list--;
    if (!list) {
        struct strlist sources = {0};
        copy_texts(&sources, job->arena, &observation->sources);
        *ARENA_PUSH(job->arena, known->lists, known->list_count) = sources;
    }
    observation->sources = known->lists[(list ? list : known->list_count) - 1];
    bool is_new = false;
    *place_of(&is_new, known, observation->name) = observation;
    return observations_save(known->store, known->test, observation, err);
}

static const char **change_of(struct known *known, const char *key)
{
    struct arena *arena = known->job->arena;
    if (!dictionary_has(&known->toolchains, key)) {
        dictionary_add(&known->toolchains, arena, arena_strdup(arena, key));
        strlist_push(&known->changes, arena, NULL);
    }
    return &known->changes.items[dictionary_find(&known->toolchains, key)];
}

int known_add_toolchain(struct digest *key, struct known *known, const struct strlist *facts,
                        struct error *err)
{
    SCOPED(arena) arena = {0};
    *key = (struct digest){0};
    for (size_t i = 0; i < facts->count; i++)
        digest_add_unordered(key, fact_digest(facts->items[i]));
    const struct digest_hex name = digest_hex(*key);
    const char **change = change_of(known, name.text);
    const char *path = observations_toolchain_path(&arena, known->store, name.text);
    /* A list that holds may be a pulled one, which does not last as long as our own runs. */
    if (*change && !**change && fs_exists(path))
        return 0;
    *change = "";
    return observations_save_texts(path, facts, err);
}

const char *known_toolchain_change(struct known *known, const char *key)
{
    const char **change = change_of(known, key);
    if (!*change) {
        SCOPED(arena) arena = {0};
        struct strlist facts = {0};
        const char *path = observations_toolchain_path(&arena, known->store, key);
        struct error why;
        const int rc = observations_load_toolchain(&facts, &arena, known->store, key, &why);
        const char *subject = rc == 0 ? facts_first_changed(&known->finder, &facts) : path;
        if (rc == ERR_IO)
            known->unreadable =
                memcpy(arena_alloc(known->job->arena, 1, sizeof why), &why, sizeof why);
        *change = arena_strdup(known->job->arena, subject ? subject : "");
    }
    return **change ? *change : NULL;
}
