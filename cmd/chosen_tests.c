#include "cmd/chosen_tests.h"

#include "base/text.h"
#include "measure/worktrees.h"

struct chooser {
    struct chosen_tests *chosen;
    struct workspace *workspace;
    struct args *args;
    const struct strlist *commits;
    const char *arch; /* the positional one, or NULL */
};

static void show_detected(const struct observer *observer, const struct settings *test)
{
    observer_note(observer,
                  "no test is defined, so measuring %s as '%s'; 'sweepdiff init --detect' saves "
                  "these commands for you to edit",
                  test->description, test->name);
    if (test->build)
        observer_note(observer, "build: %s", test->build);
    observer_note(observer, "run:   %s", test->run);
}

static int add_test(struct chooser *chooser, struct catalog_entry entry, struct error *err)
{
    struct chosen_tests *chosen = chooser->chosen;
    for (size_t i = 0; i < chosen->count; i++)
        if (text_equal(chosen->experiments[i]->settings.name, entry.settings.name))
            return 0;
    if (chooser->arch)
        entry.settings.arch = chooser->arch;
    int rc = args_apply(chooser->args, &entry.settings, err);
    if (rc == 0 && chooser->arch && !text_equal(entry.settings.arch, chooser->arch))
        rc = error_set(err, ERR_INPUT, NULL, "give just one of them",
                       "the arch is given as both '%s' and '%s'", chooser->arch,
                       entry.settings.arch);
    struct experiment *experiment = NULL;
    if (rc == 0 && entry.detected)
        show_detected(chooser->workspace->observer, &entry.settings);
    if (rc == 0)
        rc = experiment_open(&experiment, chooser->workspace, &entry, chooser->commits, err);
    if (rc == ERR_INPUT && entry.detected && text_starts_with(err->what, "the fingerprint"))
        error_hint(err, "install the project's tools, so that '%s' works",
                   entry.settings.fingerprint);
    if (rc == 0)
        *ARENA_PUSH(&chooser->workspace->arena, chosen->experiments, chosen->count) = experiment;
    return rc;
}

static int add_all(struct chooser *chooser, const struct catalog *catalog, struct error *err)
{
    struct arena *arena = &chooser->workspace->arena;
    struct chosen_tests *chosen = chooser->chosen;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < catalog->count; i++) {
        struct catalog_entry entry;
        rc = catalog_find(&entry, catalog, catalog->entries[i].settings.name, err);
        if (rc == 0 && entry.absent_at) {
            observer_note(chooser->workspace->observer,
                          "'%s' is left out: it does not exist at %.12s", entry.settings.name,
                          entry.absent_at);
            *ARENA_PUSH(arena, chosen->absent, chosen->absent_count) = (struct absent_test){
                arena_strdup(arena, entry.settings.name), arena_strdup(arena, entry.absent_at)};
        } else if (rc == 0) {
            rc = add_test(chooser, entry, err);
        }
        rc = rc == ERR_OTHER_ARCH ? 0 : rc;
    }
    if (rc == 0 && !chosen->count)
        return error_set(err, ERR_INPUT, "no test exists at all of these commits",
                         "'sweepdiff list' shows the tests, and 'sweepdiff init' adds some",
                         "there is nothing to measure");
    return rc;
}

static int add_named(struct chooser *chooser, const struct catalog *catalog,
                     const struct strlist *names, struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < names->count; i++) {
        struct catalog_entry entry;
        rc = catalog_find(&entry, catalog, names->items[i], err);
        /* The first of several words may have been meant as the arch. */
        if (rc == ERR_NOT_FOUND && i == 0 && names->count > 1 && !chooser->arch &&
            text_starts_with(err->what, "unknown")) {
            error_set(err, rc, err->cause, err->hint, "unknown arch or test '%s'", names->items[0]);
            error_cause(err, "the archs are " DRIVER_ARCHS "; %s", err->cause);
        }
        if (rc == 0)
            rc = add_test(chooser, entry, err);
    }
    return rc;
}

static int check_words(const struct command *command, const struct args *args,
                       const struct strlist *names, struct error *err)
{
    if (args->keep_worktrees && args->remove_worktrees)
        return usage_error(err, command,
                           "--keep-worktrees and --remove-worktrees do not go together");
    if (args->all && names->count)
        return usage_error(err, command, "'%s' is not an arch, and --all takes no test",
                           names->items[0]);
    if (args_overrides(args, "run") && (args->all || names->count > 1))
        return usage_error(err, command,
                           "--run defines a single test; quote a command that has arguments");
    return 0;
}

int chosen_tests_open(struct chosen_tests *out, struct workspace *workspace,
                      const struct command *command, struct args *args,
                      const struct strlist *commits, struct error *err)
{
    *out = (struct chosen_tests){0};
    home_enter(&workspace->home, !args->dry_run, workspace->observer);
    struct chooser chooser = {
        .chosen = out, .workspace = workspace, .args = args, .commits = commits};
    struct strlist names = args->words;
    if (names.count && driver_is_arch(names.items[0])) {
        chooser.arch = *names.items++;
        names.count--;
    }
    struct config *config = arena_alloc(&workspace->arena, 1, sizeof *config);
    int rc = check_words(command, args, &names, err);
    if (rc == 0)
        rc = workspace_read_config(config, workspace,
                                   (struct config_choice){args->config, args->config_from}, err);
    if (rc < 0)
        return rc;
    if (args_overrides(args, "run"))
        return add_test(&chooser,
                        catalog_command(config, names.count ? names.items[0] : UNNAMED_TEST), err);

    struct catalog catalog;
    if ((rc = catalog_build(&catalog, workspace, config, commits, err)) < 0)
        return rc;
    if (names.count)
        return add_named(&chooser, &catalog, &names, err);
    if (args->all && (rc = catalog_mark_absent(&catalog, commits, err)) < 0)
        return rc;
    if (args->all || catalog.count == 1 || (catalog.count && catalog.entries[0].detected))
        return add_all(&chooser, &catalog, err);
    if (!catalog.count)
        return error_set(err, ERR_INPUT,
                         "this repository defines no tests, and no benchmark of a known kind is "
                         "committed",
                         NO_TEST_HINT, "there is nothing to measure");
    return error_set(
        err, ERR_INPUT, catalog_summary(&catalog),
        arena_printf(&workspace->arena, "name one; see 'sweepdiff %s --help'", command->name),
        "no test is named");
}

int chosen_tests_open_one(struct experiment **out, struct workspace *workspace,
                          const struct command *command, struct args *args,
                          const struct strlist *commits, struct error *err)
{
    struct chosen_tests chosen;
    const int rc = chosen_tests_open(&chosen, workspace, command, args, commits, err);
    if (rc < 0)
        return rc;
    if (chosen.count != 1)
        return usage_error(err, command, "%s takes one test at a time", command->name);
    *out = chosen.experiments[0];
    return 0;
}

void chosen_tests_release(struct experiment *experiment, const struct args *args)
{
    for (enum side side = 0; args->keep_worktrees && side < SIDE_COUNT; side++) {
        const char *path = worktrees_path(experiment, side);
        observer_note(experiment->job.observer, "%s worktree: %s", side_name(side),
                      path ? path : "none was needed");
    }
    worktrees_release_all(experiment, args->remove_worktrees);
}
