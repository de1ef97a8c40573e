#include "drivers/command/profilers/variables.h"

#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"

/* The value that the process will see, or "". */
static const char *value_of(const struct process *process, const char *name)
{
    const size_t length = strlen(name);
    for (size_t i = process->env.count; i-- > 0;) {
        const char *entry = process->env.items[i];
        if (strcspn(entry, "=") == length && text_starts_with(entry, name))
            return entry + length + (entry[length] == '=');
    }
    const char *value = getenv(name);
    return value ? value : "";
}

/* After each unquoted word's opening `start`. */
static const char *insert(struct arena *arena, const char *script, const char *start,
                          const char *text)
{
    struct buffer out = {0};
    char quote = 0;
    for (const char *at = script; *at;) {
        size_t length = *at == '\\' && quote != '\'' && at[1] ? 2 : 1;
        const bool matches =
            !quote && (at == script || strchr(" \t\n;&|(", at[-1])) && text_starts_with(at, start);
        if (matches)
            length = strlen(start);
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? 0 : *at);
        buffer_printf(&out, "%.*s%s", (int)length, at, matches ? text : "");
        at += length;
    }
    return buffer_finish(&out, arena);
}

void variables_prepend(struct process *process, struct arena *arena, const char *name,
                       const char *value, char separator)
{
    const char *old = value_of(process, name);
    strlist_pushf(&process->env, arena, "%s=%s%.*s%s", name, value, *old != '\0', &separator, old);

    const char *start = arena_printf(arena, "%s=", name);
    /* A colon stays bare, so that a "~" after it is still expanded. */
    const char *word = arena_printf(arena, "%s%s%c", text_shell_word(arena, value),
                                    separator == ' ' ? "\\" : "", separator);
    struct strlist argv = {0};
    for (const char *const *at = process->argv; *at; at++)
        strlist_push(&argv, arena, *at);
    for (size_t i = 1; i < argv.count; i++) {
        if (text_equal(argv.items[i - 1], "-c")) {
            argv.items[i] = insert(arena, argv.items[i], start, word);
            break;
        }
    }
    process->argv = argv.items;
}

/* Where `go env -w` writes. */
static const char *go_settings_path(const struct process *process, struct arena *arena)
{
    const char *chosen = value_of(process, "GOENV");
    const char *config = value_of(process, "XDG_CONFIG_HOME");
    if (*chosen)
        return chosen;
    return *config ? fs_join(arena, config, "go/env")
                   : arena_printf(arena, "%s/.config/go/env", value_of(process, "HOME"));
}

void variables_add_go_flag(struct process *process, struct arena *arena, const char *flag)
{
    SCOPED(buffer) text = {0};
    struct strlist lines = {0};
    if (!*value_of(process, "GOFLAGS") &&
        fs_read(&text, go_settings_path(process, arena), ERROR_IGNORED) == 0)
        strlist_split(&lines, arena, buffer_text(&text), "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (text_starts_with(lines.items[i], "GOFLAGS="))
            strlist_push(&process->env, arena, lines.items[i]);
    variables_prepend(process, arena, "GOFLAGS", flag, ' ');
}
