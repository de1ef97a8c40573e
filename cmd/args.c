/* Parsing a command line against a command's option tables. */
#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "cmd/command.h"
#include "config/config.h"
#include "jobs/sweep/definition.h"

int usage_error(struct error *err, const struct command *command, const char *fmt, ...)
{
    SCOPED(arena) arena = {0};
    va_list list;
    va_start(list, fmt);
    error_set(err, ERR_INPUT, NULL, NULL, "%s", arena_vprintf(&arena, fmt, list));
    va_end(list);
    error_hint(err, "see 'sweepdiff %s --help'", command->name);
    return ERR_INPUT;
}

static bool is_flag_of(const struct option_spec *option, const char *flag)
{
    return flag[1] == '-' ? text_equal(flag + 2, option->name) : flag[1] == option->letter;
}

const struct option_spec *args_find_option(const struct command *command, const char *flag)
{
    for (const struct option_group *const *group = command->groups; *group; group++)
        for (const struct option_spec *option = (*group)->options; option->name; option++)
            if (is_flag_of(option, flag))
                return option;
    return is_flag_of(&option_help, flag) ? &option_help : NULL;
}

static int unknown_option(struct arena *arena, const struct command *command, const char *flag,
                          struct error *err)
{
    struct strlist known = {0};
    for (const struct option_group *const *group = command->groups; *group; group++)
        for (const struct option_spec *option = (*group)->options; option->name; option++)
            strlist_pushf(&known, arena, "--%s", option->name);
    usage_error(err, command, "'sweepdiff %s' has no option '%s'", command->name, flag);
    const char *closest = strlist_closest(&known, flag);
    if (closest)
        error_hint(err, "did you mean '%s'?", closest);
    return ERR_INPUT;
}

static void store_option(struct args *args, const struct option_spec *option, const char *value)
{
    if (!option->setting) {
        void *field = (char *)(option->own ? args->own : args) + option->offset;
        if (option->repeats)
            strlist_push(field, &args->arena, value);
        else if (option->value_name)
            *(const char **)field = value;
        else
            *(bool *)field = true;
        return;
    }
    size_t i = 0;
    while (i < args->override_count && args->overrides[i].option != option)
        i++;
    if (i == args->override_count)
        ARENA_PUSH(&args->arena, args->overrides, args->override_count)->option = option;
    strlist_push(&args->overrides[i].texts, &args->arena, option->value_name ? value : "true");
}

/* Returns how many words the option took. */
static int parse_option(struct args *args, const struct command *command, char *const *argv,
                        struct error *err)
{
    const char *word = argv[0];
    const size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    const char *flag = arena_strndup(&args->arena, word, length);
    const char *attached = word[length] ? word + length + (word[length] == '=') : NULL;
    const struct option_spec *option = args_find_option(command, flag);
    if (!option)
        return unknown_option(&args->arena, command, flag, err);
    if (!option->value_name && attached)
        return usage_error(err, command, "%s takes no value", flag);

    const bool takes_next = option->value_name && !attached;
    const char *value = takes_next ? argv[1] : attached;
    if (option->value_name && (!value || !*value || (takes_next && text_starts_with(value, "--"))))
        return usage_error(err, command, "%s needs a value: %s %s", flag, flag, option->value_name);
    store_option(args, option, value);
    return 1 + takes_next;
}

int args_parse(struct args *args, const struct command *command, char *const *argv,
               struct error *err)
{
    args->argv = argv;
    args->own = arena_alloc(&args->arena, 1, command->own_size);
    while (*argv && !text_equal(*argv, "--")) {
        int taken = 1;
        if ((*argv)[0] != '-' || !(*argv)[1])
            strlist_push(&args->words, &args->arena, *argv);
        else if ((taken = parse_option(args, command, argv, err)) < 0)
            return ERR_INPUT;
        argv += taken;
    }
    while (*argv && *++argv)
        strlist_push(command->takes_rest ? &args->rest : &args->words, &args->arena, *argv);

    struct settings trial = settings_default();
    return args_apply(args, &trial, err);
}

int args_apply(struct args *args, struct settings *settings, struct error *err)
{
    for (size_t i = 0; i < args->override_count; i++) {
        const struct override *override = &args->overrides[i];
        /* For other flags the last one wins, but here the first would seem to hold as well. */
        if (text_equal(override->option->setting, "filter") && override->texts.count > 1)
            return error_set(err, ERR_INPUT, "it is given twice",
                             "join the two, as in -k a=1,b=2 or for pytest -k 'a and b'",
                             "cannot use -k");
        if (settings_set_texts(settings, &args->arena, override->option->setting, &override->texts,
                               err) < 0)
            return error_set(err, ERR_INPUT, err->cause, err->hint, "cannot use --%s",
                             override->option->name);
    }
    struct strlist all = {0};
    strlist_extend(&all, &args->arena, &settings->args);
    strlist_extend(&all, &args->arena, &args->rest);
    settings->args = all;
    settings->workers = args->workers;
    settings->check = args->check;
    settings->no_explain = args->no_explain;
    settings->counters = args->counters || args->dump_counters;
    settings->dump_counters = args->dump_counters;
    /* Asking for confirmation overrules a fixed number of runs in the file. */
    if (args_overrides(args, "max_iterations")) {
        if (args_overrides(args, "iterations"))
            return error_set(err, ERR_INPUT, "--iterations fixes the number of runs",
                             "give just one of them",
                             "--iterations and --max-iterations do not go together");
        settings->iterations = 0;
    }
    return 0;
}

bool args_overrides(const struct args *args, const char *setting)
{
    for (size_t i = 0; i < args->override_count; i++)
        if (text_equal(args->overrides[i].option->setting, setting))
            return true;
    return false;
}

bool args_given(const struct args *args, const struct option_spec *option)
{
    if (option->setting)
        return args_overrides(args, option->setting);
    const void *field = (const char *)(option->own ? args->own : args) + option->offset;
    if (option->repeats)
        return ((const struct strlist *)field)->count > 0;
    return option->value_name ? *(const char *const *)field != NULL : *(const bool *)field;
}

int args_nearby_settings(struct settings *out, struct args *args, struct error *err)
{
    struct config config = config_default();
    const char *root = definition_checkout(&args->arena, ".");
    const char *nearby = root ? fs_join(&args->arena, root, CONFIG_FILE_NAME) : NULL;
    const char *path = args->config ? args->config : nearby && fs_exists(nearby) ? nearby : NULL;
    const int rc = path ? config_read(&config, &args->arena, path, err) : 0;
    *out = config.shared;
    /* The configuration says what is measured here, and not where some file came from. */
    out->arch = NULL;
    return rc < 0 ? rc : args_apply(args, out, err);
}
