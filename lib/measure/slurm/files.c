#include "measure/slurm/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cache/sealed.h"

/* Texts that may hold anything stand in the body, each closed by a NUL. */
static void put_text(struct buffer *file, const char *text)
{
    buffer_append(file, text, strlen(text) + 1);
}

static struct strlist body_texts(struct arena *arena, const struct sealed *file)
{
    struct strlist texts = {0};
    for (size_t at = 0; at < file->body_size; at += strlen(file->body + at) + 1)
        strlist_push(&texts, arena, arena_strdup(arena, file->body + at));
    return texts;
}

/* The body has the batch's folder, each task's test, then the command line. */
int slurm_order_write(const struct slurm_order *order, const char *path, struct error *err)
{
    struct arena arena = {0};
    struct buffer file = {0};
    sealed_begin(&file, "order");
    for (size_t i = 0; i < order->commits.count; i++)
        sealed_field(&file, "commit", order->commits.items[i]);
    for (const struct slurm_task *task = order->tasks; task < order->tasks + order->count; task++)
        sealed_field(&file, "task",
                     arena_printf(&arena, "%s %s %s %s %d", digest_hex(task->pair).text,
                                  digest_hex(task->recipe).text, task->commits[SIDE_BASELINE],
                                  task->commits[SIDE_CURRENT], (int)task->trust));
    sealed_end_fields(&file);
    put_text(&file, order->batch);
    for (size_t i = 0; i < order->count; i++)
        put_text(&file, order->tasks[i].test);
    for (size_t i = 0; i < order->command_line.count; i++)
        put_text(&file, order->command_line.items[i]);
    arena_free(&arena);
    return sealed_write(&file, path, err);
}

static bool parse_order(struct slurm_order *out, struct arena *arena, const struct sealed *file)
{
    const struct strlist texts = body_texts(arena, file);
    struct strlist tasks = {0};
    sealed_texts(&tasks, arena, file, "task");
    sealed_texts(&out->commits, arena, file, "commit");
    if (texts.count < tasks.count + 2)
        return false;
    out->batch = texts.items[0];
    for (size_t i = 0; i < tasks.count; i++) {
        struct strlist words = {0};
        struct slurm_task *task = ARENA_PUSH(arena, out->tasks, out->count);
        strlist_split(&words, arena, tasks.items[i], " ");
        if (words.count != 5 || !digest_parse(&task->pair, words.items[0]) ||
            !digest_parse(&task->recipe, words.items[1]))
            return false;
        task->test = texts.items[1 + i];
        task->commits[SIDE_BASELINE] = words.items[2];
        task->commits[SIDE_CURRENT] = words.items[3];
        task->trust = (enum trust)strtoul(words.items[4], NULL, 10);
    }
    for (size_t i = 1 + tasks.count; i < texts.count; i++)
        strlist_push(&out->command_line, arena, texts.items[i]);
    return true;
}

int slurm_order_read(struct slurm_order *out, struct arena *arena, const char *path,
                     struct error *err)
{
    *out = (struct slurm_order){0};
    struct sealed file;
    int rc = sealed_read(&file, arena, path, "order", err);
    if (rc == 0 && !parse_order(out, arena, &file))
        rc = error_set(err, ERR_DAMAGED, "it is incomplete", NULL, "'%s' is damaged", path);
    buffer_free(&file.bytes);
    return rc;
}

int slurm_outcome_write(const struct slurm_outcome *outcome, const char *path, struct error *err)
{
    struct arena arena = {0};
    struct buffer file = {0};
    sealed_begin(&file, "outcome");
    sealed_field(&file, "code", arena_printf(&arena, "%d", outcome->code));
    sealed_field(&file, "side", side_name(outcome->side));
    sealed_field(&file, "node", outcome->node);
    sealed_field(&file, "record", digest_hex(outcome->record).text);
    sealed_field(&file, "measured", arena_printf(&arena, "%zu", outcome->measured));
    if (outcome->same_code)
        sealed_field(&file, "same-code", "yes");
    sealed_end_fields(&file);
    const struct error *why = &outcome->err;
    const char *const texts[] = {why->what, why->cause, why->hint, why->log, why->detail};
    for (size_t i = 0; outcome->code && i < COUNT_OF(texts); i++)
        put_text(&file, texts[i]);
    arena_free(&arena);
    return sealed_write(&file, path, err);
}

static void read_error(struct error *out, const struct strlist *texts)
{
    enum { WHAT, CAUSE, HINT, LOG, DETAIL, TEXT_COUNT };
    if (texts->count < TEXT_COUNT)
        return;
    error_fill(out, texts->items[CAUSE], texts->items[HINT], "%s", texts->items[WHAT]);
    snprintf(out->log, sizeof out->log, "%s", texts->items[LOG]);
    snprintf(out->detail, sizeof out->detail, "%s", texts->items[DETAIL]);
}

int slurm_outcome_read(struct slurm_outcome *out, const char *path, struct error *err)
{
    struct arena arena = {0};
    struct sealed file;
    int rc = sealed_read(&file, &arena, path, "outcome", err);
    if (rc == 0) {
        const bool current = text_equal(sealed_text(&file, "side"), side_name(SIDE_CURRENT));
        *out =
            (struct slurm_outcome){.code = (int)strtol(sealed_text(&file, "code"), NULL, 10),
                                   .side = current ? SIDE_CURRENT : SIDE_BASELINE,
                                   .same_code = *sealed_text(&file, "same-code") != '\0',
                                   .measured = strtoul(sealed_text(&file, "measured"), NULL, 10)};
        snprintf(out->node, sizeof out->node, "%s", sealed_text(&file, "node"));
        const struct strlist texts = body_texts(&arena, &file);
        read_error(&out->err, &texts);
        rc = digest_parse(&out->record, sealed_text(&file, "record")) ? 0 : ERR_DAMAGED;
    }
    buffer_free(&file.bytes);
    arena_free(&arena);
    return rc == ERR_DAMAGED ? ERR_NOT_FOUND : rc;
}

const char *slurm_folder(struct arena *arena, const struct home *home, const char *name)
{
    return arena_printf(arena, "%s/slurm/v1/%s", home->dir, name);
}

static struct digest recipe_under(const char *release, const struct comparison *comparison)
{
    const struct settings *test = comparison->settings;
    const char *const texts[] = {release,    comparison->experiment->job.recipe.arch,
                                 test->name, test->build,
                                 test->run,  test->filter};
    struct digest recipe = comparison->record.rule;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        digest_add_text(&recipe, texts[i]);
    digest_add_list(&recipe, &test->args);
    if (test->meters.count && !text_equal(comparison->experiment->job.recipe.meter, "time"))
        digest_add_text(&recipe, comparison->experiment->job.recipe.meter);
    digest_add_number(&recipe, test->speed_of_light);
    digest_add_number(&recipe, comparison->options.trust);
    digest_add_digest(&recipe, comparison->experiment->overlay_digest);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        digest_add_digest(&recipe, comparison->record.inputs[side]);
    return recipe;
}

struct digest slurm_recipe(const struct comparison *comparison)
{
    return recipe_under(SWEEPDIFF_VERSION, comparison);
}

struct digest slurm_pair(const struct comparison *comparison, const struct slurm_options *options)
{
    /* The release that defined the key, so that later ones find its pairs. */
    struct digest pair = recipe_under("0.1.0", comparison);
    digest_add_digest(&pair, comparison->experiment->variant);
    digest_add_text(&pair, options->partition);
    digest_add_text(&pair, options->constraint);
    digest_add_text(&pair, options->gres);
    return pair;
}
