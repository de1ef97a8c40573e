#include "drivers/model/llk/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/fs.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "drivers/arch.h"
#include "drivers/llk/llk.h"
#include "drivers/model/llk/side.h"

#define SFPI "tests/sfpi"
#define STAND_IN "lib/drivers/model/llk/ttexalens.py"

static int add_headers(struct job *job, const char *folder, struct error *err)
{
    struct strlist names = {0};
    int rc = fs_is_dir(folder) ? fs_list_tree(&names, job->arena, folder, err) : 0;

    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        SCOPED(buffer) bytes = {0};
        const char *path = fs_join(job->arena, folder, names.items[i]);

        rc = fs_is_file(path) ? fs_read_any_size(&bytes, path, err) : 0;
        digest_add_text(&job->recipe.variant, names.items[i]);
        digest_add_digest(&job->recipe.variant, digest_of(buffer_text(&bytes), bytes.size));
    }
    return rc;
}

/* A side gets the checkout's SFPI if that has the version that its commit pins, and the pin is
 * among the inputs. But two compilers may claim one version, and its headers may be edited. */
static int add_compiler(struct job *job, const struct llk *llk, struct error *err)
{
    SCOPED(buffer) bytes = {0};
    const char *root = repo_root(job->repo);
    const char *sfpi =
        arena_printf(job->arena, "%s/%s" SFPI, root ? root : "", llk->pytest.layout.root);
    const char *path = fs_join(job->arena, sfpi, "compiler/bin/riscv-tt-elf-g++");

    if (!root || !fs_is_file(path))
        return 0;

    const struct process version = {.argv = (const char *const[]){path, "--version", NULL},
                                    .output = &bytes,
                                    .observer = job->observer};
    int rc = fs_read_any_size(&bytes, path, err);
    if (rc == 0)
        rc = process_check(NULL, &version, ERR_INPUT,
                           arena_printf(job->arena, "cannot run '%s --version'", path), err);
    digest_add_digest(&job->recipe.variant, digest_of(buffer_text(&bytes), bytes.size));
    return rc < 0 ? rc : add_headers(job, fs_join(job->arena, sfpi, "include"), err);
}

/* The llk driver plans for settings that never ask a card: not for its chip, nor for counters. */
static int plan(struct job *job, const struct strlist *commits, struct error *err)
{
    const struct settings *test = job->test;
    struct settings cardless = *test;
    struct recipe *recipe = &job->recipe;

    if (driver_chosen_arch(&cardless.arch, test, err) < 0)
        return ERR_INPUT;
    if (cardless.arch && !text_equal(cardless.arch, "wormhole"))
        return error_set(err, ERR_INPUT, "it has the instructions of Wormhole alone",
                         "name the arch wormhole, or leave out --on-model",
                         "the model cannot run the %s kernels of '%s'", cardless.arch, test->name);
    cardless.arch = "wormhole";
    cardless.counters = cardless.dump_counters = false;
    if (!cardless.workers && !getenv("PRODUCER_JOBS") && !getenv("CONSUMER_JOBS"))
        cardless.workers = (unsigned)parallel_cores();
    job->test = &cardless;

    const int rc = driver_llk.plan(job, commits, err);
    job->test = test;
    if (rc < 0)
        return rc;

    struct llk *llk = recipe->state;
    llk->reset = recipe->moves_code = false;
    recipe->exact = recipe->runs_once = recipe->has_counters = true;
    digest_add_text(&recipe->variant, "model");
    digest_add_number(&recipe->variant, MACHINE_VERSION);
    digest_add_number(&recipe->variant, CARD_VERSION);
    digest_add_digest(&recipe->variant, arch_digest(arch_find(recipe->arch)));
    digest_add_number(&recipe->variant, test->counters);
    return add_compiler(job, llk, err);
}

/* Beside the llk driver's plugins, which are first on PYTHONPATH. */
static const char *stand_in_file(const struct driver_side *side, const char *name)
{
    return arena_printf(side->arena, "%s/plugin/%s", side->scratch, name);
}

/* The link to our program goes through /proc, so that an upgrade meanwhile changes nothing. */
static int provide_stand_in(const struct driver_side *side, struct error *err)
{
    static const char nothing[] = "#!/bin/sh\n";
    const struct embedded_file *module = embedded_find(STAND_IN);
    const char *reset = stand_in_file(side, "model/bin/tt-smi");
    const char *program = stand_in_file(side, "model/sweepdiff");
    int rc = fs_write(stand_in_file(side, "ttexalens.py"), module->data, module->size, 0, err);

    if (rc == 0)
        rc = fs_write(reset, nothing, strlen(nothing), 0, err);
    if (rc == 0)
        rc = fs_remove(program, err);
    if (rc == 0 && (chmod(reset, S_IRWXU) < 0 ||
                    symlink(arena_printf(side->arena, "/proc/%d/exe", getpid()), program) < 0))
        rc = error_errno(err, "cannot set up '%s'", fs_parent(side->arena, program));
    return rc;
}

static int build(const struct job *job, struct driver_side *side, struct error *err)
{
    struct harness_side *own = arena_alloc(side->arena, 1, sizeof *own);
    int rc = provide_stand_in(side, err);

    side->state = NULL;
    if (rc == 0)
        rc = driver_llk.build(job, side, err);
    if (side->state)
        own->llk = *(const struct llk_state *)side->state;
    side->state = own;
    return rc;
}

static void leave(struct driver_side *side)
{
    struct harness_side *own = side->state;

    if (!own)
        return;
    table_free(own->rows);
    arena_free(&own->arena);
    *own = (struct harness_side){.llk = own->llk};
}

/* Whatever the harness made of a failure, there is no number for that case. */
static int check_records(const struct job *job, const struct driver_side *side, struct error *err)
{
    const struct records *records = &((const struct harness_side *)side->state)->records;
    const struct record *first = NULL;
    const char *last_number = NULL;
    size_t cases = 0;

    for (size_t i = 0; i < records->count; i++) {
        const struct record *record = &records->items[i];

        if (!*record->what || text_equal(record->number, last_number))
            continue;
        cases++;
        last_number = record->number;
        first = first && strcmp(first->node, record->node) < 0 ? first : record;
    }
    if (!first)
        return 0;
    error_set(err, ERR_RUN, first->cause, first->hint, "%s", first->what);
    error_wrap(err, ERR_RUN, "the model stopped in %s%s%s at %.12s%s",
               *first->node ? first->node : job->test->name, *first->run_type ? ", " : "",
               first->run_type, side->commit,
               cases > 1 ? arena_printf(side->arena, ", and in %zu more case%s", cases - 1,
                                        text_plural(cases - 1))
                         : "");
    return ERR_RUN;
}

static int run_session(const struct job *job, struct driver_side *side, struct error *err)
{
    struct harness_side *own = side->state;
    const char *folder = stand_in_file(side, "model/records");
    struct error unread;
    int rc = fs_remove(folder, err);

    if (rc == 0)
        rc = fs_make_dirs(folder, err);
    if (rc == 0)
        rc = llk_session_run(job, side, &(struct llk_session){0}, err);
    if (side->hung) {
        error_cause(err, "the harness timed out, though the model's cores had nothing left to do");
        error_hint(err, "it may wait for something that the model lacks; its log says what");
        side->hung = false;
    }
    if (rc < 0 && rc != ERR_RUN)
        return rc;
    if (records_read(&own->records, &own->arena, folder, rc < 0 ? &unread : err) < 0)
        return rc < 0 ? rc : ERR_IO;
    return check_records(job, side, err) < 0 ? ERR_RUN : rc;
}

int harness_run(const struct job *job, struct driver_side *side, struct error *err)
{
    struct harness_side *own = side->state;
    struct driver_side marking = *side;

    leave(side);

    int rc = run_session(job, side, err);
    if (rc == 0)
        rc = llk_reports_read(&own->rows, job, side, LLK_TIMES, err);
    if (rc < 0)
        return rc;
    if (own->records.count == 0)
        return error_set(err, ERR_RUN, "the harness wrote a report, but started no kernel on it",
                         "the harness must reach its card through ttexalens",
                         "the numbers of '%s' at %.12s are not the model's", job->test->name,
                         side->commit);
    marking.census = NULL;
    llk_cases_apply(own->rows, &marking);
    return 0;
}

static int run(struct table **out, const struct job *job, struct driver_side *side,
               const struct table *only, struct error *err)
{
    struct table *timed = NULL;
    int rc = harness_run(job, side, err);

    (void)only; /* the side's `cases` say what is needed */
    if (rc == 0)
        rc = llk_reports_read(&timed, job, side, LLK_TIMES, err);
    if (rc < 0)
        return rc;
    llk_cases_apply(timed, side);
    if (!job->test->counters) {
        *out = timed;
        return 0;
    }
    table_free(timed);
    return harness_counter_report(out, job, side, err);
}

const struct driver driver_llk_on_model = {
    .name = "llk",
    .simulated = true,
    .selects_run_types = true,
    .runs_cases = true,
    .reads_counters = true,
    .max_age = INFINITY,
    .plan = plan,
    .build = build,
    .run = run,
    .explain = harness_explain,
    .profile = harness_profile,
    .leave = leave,
};
