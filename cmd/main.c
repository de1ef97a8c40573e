#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/process.h"
#include "base/text.h"
#include "cmd/command.h"
#include "drivers/registry.h"
#include "measure/catalog.h"
#include "repo/tokens.h"
#include "report/comparison/json.h"

const struct command *const all_commands[] = {
    &cmd_compare,  &cmd_diff,    &cmd_merge,  &cmd_bisect, &cmd_history,  &cmd_noise, &cmd_sweep,
    &cmd_validate, &cmd_impact,  &cmd_trace,  &cmd_demo,   &cmd_init,     &cmd_new,   &cmd_list,
    &cmd_cache,    &cmd_comment, &cmd_worker, &cmd_card,   &cmd_generate, NULL};

static const struct command *find_command(const char *name)
{
    const struct command *const *command = all_commands;
    while (*command && !text_equal((*command)->name, name))
        command++;
    return *command;
}

static int unknown_command(const char *name, struct arena *arena, struct error *err)
{
    struct strlist names = {0};
    for (const struct command *const *command = all_commands; *command; command++)
        if ((*command)->summary)
            strlist_push(&names, arena, (*command)->name);
    const char *cause = arena_printf(arena, "the commands are %s, and the archs " DRIVER_ARCHS,
                                     strlist_join(&names, arena, ", "));
    strlist_split(&names, arena, DRIVER_ARCHS, ",");
    const char *closest = strlist_closest(&names, name);
    return error_set(err, ERR_INPUT, cause,
                     closest ? arena_printf(arena, "did you mean '%s'?", closest)
                             : "to compare a test, run 'sweepdiff compare <test>'",
                     "unknown command or arch '%s'", name);
}

/* Help is text even under --json. */
static int print_text(struct console *console, struct buffer *text)
{
    console->json = false;
    console_result(console, text);
    return EXIT_PASS;
}

static int run_command(const struct command *command, char **argv, struct args *args,
                       struct console *console, struct error *err)
{
    const int rc = args_parse(args, command, argv, err);
    if (!args->help)
        return rc < 0 ? rc : command->run(args, console, err);
    struct buffer text = {0};
    help_command(&text, command);
    return print_text(console, &text);
}

/* Without a command, the line is compare's, as in "sweepdiff wormhole perf_matmul". A test may have
 * a command's name, so one that follows an option is taken for a mistake only if no test has it. */
static int run_implied(char **argv, struct args *args, struct console *console, struct error *err)
{
    const int rc = run_command(&cmd_compare, argv, args, console, err);
    const char *word = args->words.count ? args->words.items[0] : NULL;
    if (rc == ERR_NOT_FOUND && find_command(word))
        error_hint(err, "the command goes before its options, as in 'sweepdiff %s --json'", word);
    return rc;
}

/* "help" or "--help", say. */
static bool asks_for(const char *word, const char *name, const char *letter)
{
    return text_equal(word, letter) ||
           text_equal(word + (text_starts_with(word, "--") ? 2 : 0), name);
}

static int dispatch(char **argv, struct args *args, struct console *console, struct error *err)
{
    struct buffer text = {0};
    if (!*argv) {
        help_overview(&text);
        console_remark(console, &text);
        return EXIT_NO_VERDICT;
    }
    if (asks_for(*argv, "version", "-V")) {
        buffer_puts(&text, "sweepdiff " SWEEPDIFF_VERSION "\n");
        return print_text(console, &text);
    }
    for (; *argv && asks_for(*argv, "help", "-h"); argv++)
        args->help = true;
    if (!*argv) {
        help_overview(&text);
        return print_text(console, &text);
    }
    if (driver_is_arch(*argv) || (*argv)[0] == '-')
        return run_implied(argv, args, console, err);
    const struct command *command = find_command(*argv);
    return command ? run_command(command, argv + 1, args, console, err)
                   : unknown_command(*argv, &args->arena, err);
}

/* Known before parsing, so that a usage error is JSON too, and is never "bad" to git bisect. */
static bool has_flag(char **argv, const char *flag)
{
    for (; *argv && !text_equal(*argv, "--"); argv++)
        if (text_equal(*argv, flag))
            return true;
    return false;
}

/* With a standard stream closed, the next file that we opened would take its place. */
static void fill_standard_streams(void)
{
    int fd = 0;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        ;
    if (fd >= 0)
        close(fd);
}

int main(int argc, char **argv)
{
    if (argc < 1)
        return EXIT_NO_VERDICT;
    process_enter(argv);
    for (const struct driver *const *driver = all_drivers; *driver; driver++)
        if ((*driver)->enter)
            (*driver)->enter(argv);
    tokens_withhold();
    fill_standard_streams();
    process_catch_signals();
    /* A reader that leaves early, such as head, must not take the exit code with it. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    struct console console;
    struct args args = {0};
    struct error err = {0};
    console_open(&console, has_flag(argv, "--json"));
    int status = dispatch(argv + 1, &args, &console, &err);
    if (status < 0) {
        process_check_interrupt(&err);
        console_error(&console, &err);
        console_json(&console, report_json_error(&err));
        status = EXIT_NO_VERDICT;
    }
    if (!console_close(&console))
        status = EXIT_NO_VERDICT;
    if (status == EXIT_NO_VERDICT && has_flag(argv, "--bisect-run"))
        status = console.untestable ? EXIT_BISECT_SKIP : EXIT_BISECT_ABORT;
    arena_free(&args.arena);
    /* Dying of the signal tells a calling shell to stop its loop too. */
    if (process_interrupted())
        raise(process_interrupted());
    return status;
}
