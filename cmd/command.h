/* A subcommand: options in, text and an exit code out. One table of options drives parsing,
 * help, the man page and the completions. */
#ifndef CMD_COMMAND_H
#define CMD_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#include "cmd/console.h"
#include "config/settings.h"

enum { EXIT_PASS = 0, EXIT_FINDING = 1, EXIT_NO_VERDICT = 2 };
/* What `git bisect run` is told in place of EXIT_NO_VERDICT, which it would take for "bad". */
enum { EXIT_BISECT_SKIP = 125, EXIT_BISECT_ABORT = 128 };

/* Every use of one flag that stands for a setting. */
struct override {
    const struct option_spec *option;
    struct strlist texts;
};

struct args {
    struct arena arena;
    char *const *argv;    /* all that was typed after the command's name */
    struct strlist words; /* the positional arguments */
    struct strlist rest;  /* those after "--" */
    struct override *overrides;
    size_t override_count;

    const char *baseline;
    const char *current;
    const char *out_dir;
    const char *config;
    const char *config_from;
    const char *executor;
    const char *partition;
    const char *constraint;
    const char *gres;
    const char *max_jobs;
    unsigned workers;
    bool check;
    bool counters;
    bool dump_counters;
    bool all;
    bool dirty;
    bool refresh;
    bool dry_run;
    bool bisect_run;
    bool no_explain;
    bool keep_worktrees;
    bool remove_worktrees;
    bool json;
    bool help;
    void *own; /* the command's own options: `own_size` bytes, zeroed */
};

struct option_spec {
    const char *name;       /* without the dashes; NULL ends a table */
    const char *value_name; /* NULL for a switch */
    const char *setting;    /* the key of config/settings.h that it overrides; or else */
    size_t offset;          /* the bool or string in struct args that it sets */
    const char *help;
    /* Words for the shells to offer, ending with NULL, where value_name does not imply them. */
    const char *const *choices;
    bool own;     /* the offset is into args->own instead */
    bool repeats; /* the field is a struct strlist that each use adds to */
    char letter;  /* the short form, or 0 */
};

/* The part of an option that sets a field of the command's own options. */
#define OPTION_OWN(type, field) .own = true, .offset = offsetof(struct type, field)
/* The parts of options that several tables have. */
#define OPTION_JSON                                        \
    .name = "json", .offset = offsetof(struct args, json), \
    .help = "print one JSON object to stdout, and nothing else there"
#define OPTION_FILTER \
    .name = "filter", .letter = 'k', .value_name = "AXIS=VALUE,...", .setting = "filter"
#define OPTION_TIMEOUT .name = "timeout", .value_name = "TIME", .setting = "timeout"
#define OPTION_ON_MODEL                        \
    .name = "on-model", .setting = "on_model", \
    .help = "run an LLK test's Wormhole kernels on the model, with no card"
#define OPTION_ARCH .name = "arch", .value_name = "ARCH", .setting = "arch"

struct option_group {
    const char *title;
    const struct option_spec *options;
};

/* The groups that commands share. */
extern const struct option_group options_rule, options_accepting, options_reading,
    options_measuring, options_command, options_output;
/* Every command takes it, though it is in no group. */
extern const struct option_spec option_help;

struct command {
    const char *name;
    const char *summary;                      /* NULL for one that only sweepdiff itself calls */
    const char *usage;                        /* one form a line, each after "sweepdiff " */
    const char *details;                      /* closes the help; may be NULL */
    const struct option_group *const *groups; /* ends with NULL */
    size_t own_size;
    bool takes_rest; /* what follows "--" is not positional */
    /* An exit code, or a negative ERR_* code with `err` set for main to print. */
    int (*run)(struct args *args, struct console *console, struct error *err);
};

extern const struct command cmd_compare, cmd_diff, cmd_merge, cmd_bisect, cmd_history, cmd_noise,
    cmd_sweep, cmd_validate, cmd_impact, cmd_trace, cmd_demo, cmd_init, cmd_new, cmd_list,
    cmd_cache, cmd_comment, cmd_worker, cmd_card, cmd_generate;
/* In the order of the help, and ending with NULL. */
extern const struct command *const all_commands[];

/* `flag` is "--name" or "-n". NULL when the command has no such option. */
const struct option_spec *args_find_option(const struct command *command, const char *flag);

/* `argv` starts after the command's name and ends with NULL. Settings are checked here too. */
int args_parse(struct args *args, const struct command *command, char *const *argv,
               struct error *err);

/* Lays the flags over `settings`. */
int args_apply(struct args *args, struct settings *settings, struct error *err);
bool args_overrides(const struct args *args, const char *setting);
/* Whether one of the command's flags was used. */
bool args_given(const struct args *args, const struct option_spec *option);
/* For results that need no repository: the shared settings of --config, or of the repository that
 * we are in if any, with the flags laid over them. */
int args_nearby_settings(struct settings *out, struct args *args, struct error *err);

/* ERR_INPUT, with a pointer to the command's help. */
int usage_error(struct error *err, const struct command *command, const char *fmt, ...)
    PRINTF_LIKE(3, 4);

void help_command(struct buffer *out, const struct command *command);
void help_overview(struct buffer *out);

#endif
