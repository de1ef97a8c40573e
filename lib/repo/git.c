#include "repo/git.h"

#include <string.h>

#include "base/process.h"
#include "base/text.h"
#include "repo/tokens.h"

/* Hooks that the configuration defines are turned off by their events here, and by their names
 * once it has been read, since not every git knows the first way. */
static const char *const quiet_settings[] = {
    "hook.post-index-change.enabled=false",
    "hook.reference-transaction.enabled=false",
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "fetch.writeCommitGraph=false",
};

/* Git's messages are read in places, and our pathspecs say themselves how they match. */
static const char *const plain_environment[] = {
    "LANGUAGE=en",        "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
};

static const char *const *command_line(struct arena *arena, const struct git_location *location,
                                       const char *const *args)
{
    struct strlist argv = {0};
    strlist_push(&argv, arena, "git");
    for (size_t i = 0; i < COUNT_OF(quiet_settings); i++)
        strlist_pushv(&argv, arena, "-c", quiet_settings[i], NULL);
    for (size_t i = 0; i < location->settings.count; i++)
        strlist_pushv(&argv, arena, "-c", location->settings.items[i], NULL);
    for (; *args; args++)
        strlist_push(&argv, arena, *args);
    return argv.items;
}

int git_try(struct buffer *out, const struct git_location *location, const char *const *args,
            const struct buffer *input, struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) errors = {0};
    struct process process = {.argv = command_line(&arena, location, args),
                              .dir = location->dir,
                              .keep_git_env = location->keep_git_env,
                              .spares_daemons = true,
                              .prompts = location->prompts,
                              .input = input ? buffer_text(input) : NULL,
                              .input_size = input ? input->size : 0,
                              .output = out,
                              .errors = &errors,
                              .observer = location->observer};
    for (size_t i = 0; i < COUNT_OF(plain_environment); i++)
        strlist_push(&process.env, &arena, plain_environment[i]);
    tokens_add_to(&process.env, &arena);
    strlist_extend(&process.env, &arena, &location->env);

    struct process_result result = {0};
    int rc = process_run(&result, &process, err);
    /* Git goes on with the unfiltered bytes when a filter fails that is not marked as required. */
    if (rc == 0 && result.status == 0 && strstr(buffer_text(&errors), "error: external filter"))
        result.status = 1;
    if (rc == ERR_NOT_FOUND) {
        rc = ERR_IO;
    } else if (rc == 0 && result.status != 0) {
        rc = result.status;
        error_set(err, ERR_IO, errors.size ? text_trim(errors.data) : NULL, NULL, "git %s failed",
                  args[0]);
    }
    return rc;
}

int git_run(struct buffer *out, const struct git_location *location, const char *const *args,
            const struct buffer *input, struct error *err)
{
    const int rc = git_try(out, location, args, input, err);
    return rc > 0 ? ERR_IO : rc;
}

int git_lines(struct strlist *out, struct arena *arena, const struct git_location *location,
              const char *const *args, const struct buffer *input, struct error *err)
{
    SCOPED(buffer) text = {0};
    const int rc = git_run(&text, location, args, input, err);
    if (rc == 0)
        git_split(out, arena, &text, '\n');
    return rc;
}

struct git_location git_location_copy(struct arena *arena, const struct git_location *location)
{
    struct git_location copy = *location;
    copy.env = copy.settings = (struct strlist){0};
    strlist_extend(&copy.env, arena, &location->env);
    strlist_extend(&copy.settings, arena, &location->settings);
    return copy;
}

void git_split(struct strlist *out, struct arena *arena, const struct buffer *text, char terminator)
{
    for (size_t at = 0; at < text->size;) {
        const char *start = text->data + at;
        const char *end = memchr(start, terminator, text->size - at);
        const size_t size = end ? (size_t)(end - start) : text->size - at;
        if (size)
            strlist_push(out, arena, arena_strndup(arena, start, size));
        at += size + 1;
    }
}

const char *git_quote(struct arena *arena, const char *text)
{
    struct buffer quoted = {0};
    buffer_putc(&quoted, '"');
    for (; *text; text++) {
        if (strchr("\"\\\n", *text))
            buffer_putc(&quoted, '\\');
        buffer_append(&quoted, *text == '\n' ? "n" : text, 1);
    }
    buffer_putc(&quoted, '"');
    return buffer_finish(&quoted, arena);
}
