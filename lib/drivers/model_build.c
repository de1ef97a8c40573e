#include "drivers/model_build.h"

#include <string.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "cache/build_cache.h"
#include "drivers/model_sources.h"

#define COMPILER "riscv64-unknown-elf-gcc"

static const char *const compiler_flags[] = {
    "-march=rv32im",
    "-mabi=ilp32",
    "-std=gnu17",
    "-O2",
    "-g1", /* source lines, for a diagnosis */
    "-ffreestanding",
    "-nostdlib",
    "-pipe",
    /* A function's code and timing must not depend on where the linker puts it. */
    "-mno-relax",
    "-ffunction-sections",
    "-fdata-sections",
    /* Nor on whether another core happens to run the same code. */
    "-fno-ipa-icf",
    /* Or memcpy would be compiled into a call to itself. */
    "-fno-tree-loop-distribute-patterns",
    "-Wall",
    "-Werror=implicit-function-declaration",
    /* Keeps the first error within the end of the log that a report shows. */
    "-fmax-errors=2",
    "-fdiagnostics-color=never",
    ("-I" MODEL_FIRMWARE),
    ("-I" MODEL_KERNELS),
    ("-include" MODEL_FIRMWARE "/parameters.h"),
    ("-T" MODEL_FIRMWARE "/link.ld"),
    "-Wl,--gc-sections,--nmagic",
};

/* Nothing but the sources may reach the output, and nothing is left outside their folder. */
static const char *const compiler_environment[] = {
    "CPATH",           "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH",
    "GCC_EXEC_PREFIX", "LC_ALL=C",       "TMPDIR=.",     "SOURCE_DATE_EPOCH=0",
};

/* A program that the cache lacks. */
struct compilation {
    size_t index;
    struct digest key;
    struct strlist argv;
    struct buffer output;
    bool failed;
};

struct builder {
    struct model_side *side;
    const struct job *job;
    struct arena arena;
    struct model_sources sources;
    const char *dir;
    struct strlist environment;
    double started;
    struct compilation *missing;
    size_t missing_count;
};

int model_tools_digest(struct digest *out, struct error *err)
{
    struct arena arena = {0};
    struct buffer version = {0};
    struct model_sources firmware = {0};
    struct process process = {.argv = (const char *const[]){COMPILER, "--version", NULL},
                              .output = &version};

    strlist_push(&process.env, &arena, "LC_ALL=C");

    int rc = process_check(NULL, &process, ERR_IO, "cannot run " COMPILER, err);
    if (rc == ERR_NOT_FOUND)
        rc = error_set(err, ERR_IO, COMPILER " is not on PATH",
                       "install it; on Debian and Ubuntu the package is gcc-riscv64-unknown-elf",
                       "cannot compile kernels for the model");
    if (rc == 0) {
        model_sources_add_firmware(&firmware, &arena);
        *out = firmware.digest;
        digest_add_text(out, buffer_text(&version));
        for (size_t i = 0; i < COUNT_OF(compiler_flags); i++)
            digest_add_text(out, compiler_flags[i]);
    }
    buffer_free(&version);
    arena_free(&arena);
    return rc;
}

const struct program *model_program(const struct model_side *side, size_t variant, size_t run_type)
{
    return side
        ->programs[(side->speed_of_light ? variant : 0) * side->sweep.run_type_count + run_type];
}

struct machine *model_machine(struct machine *used, const struct arch *arch,
                              const struct model_side *side, size_t variant, size_t run_type)
{
    const struct program *program = model_program(side, variant, run_type);
    const size_t axes = side->sweep.axis_count;
    uint32_t parameters[1 + LIMIT_AXES] = {side->sweep.loop_factor};

    for (size_t i = 0; i < axes; i++) {
        const size_t serial = sweep_value(&side->sweep, variant, i)->serial;

        parameters[1 + i] = bytes_get(program->axis_values.bytes + 4 * serial, 4);
    }
    if (!used)
        return machine_new(arch, program, parameters, 1 + axes);
    machine_reload(used, program, parameters, 1 + axes);
    return used;
}

const char *model_variant_words(struct arena *arena, const struct sweep *sweep, size_t variant,
                                size_t run_type)
{
    struct buffer words = {0};

    buffer_puts(&words, sweep_run_type_name(sweep->run_types[run_type]));
    for (size_t i = 0; i < sweep->axis_count; i++)
        buffer_printf(&words, "%s%s=%s", i == 0 ? ", " : ",", sweep->axes[i].name,
                      sweep_value(sweep, variant, i)->text);
    return buffer_finish(&words, arena);
}

static void push_axes(struct strlist *argv, struct arena *arena, const struct model_side *side,
                      size_t variant)
{
    const struct sweep *sweep = &side->sweep;

    if (side->speed_of_light)
        strlist_pushf(argv, arena, "-DLOOP_FACTOR=%uu", sweep->loop_factor);
    else
        strlist_push(argv, arena, "-DLOOP_FACTOR=perf_parameters[0]");
    for (size_t i = 0; i < sweep->axis_count; i++) {
        if (side->speed_of_light)
            strlist_pushf(argv, arena, "-D%s=(0u+%s)", sweep->axes[i].macro,
                          sweep_value(sweep, variant, i)->c_text);
        else
            strlist_pushf(argv, arena, "-D%s=perf_parameters[%zu]", sweep->axes[i].macro, 1 + i);
    }
}

/* All but the output file. */
static struct strlist command_for(struct builder *builder, size_t index)
{
    const struct model_plan *plan = builder->job->recipe.state;
    const struct model_side *side = builder->side;
    const size_t run_types = side->sweep.run_type_count;
    struct arena *arena = &builder->arena;
    struct strlist argv = {0};

    strlist_push(&argv, arena, COMPILER);
    for (size_t i = 0; i < COUNT_OF(compiler_flags); i++)
        strlist_push(&argv, arena, compiler_flags[i]);
    strlist_pushf(&argv, arena, "-I%s", plan->folder);
    strlist_pushf(&argv, arena, "-DPERF_ARCH=%s", plan->arch->macro);
    strlist_pushf(&argv, arena, "-DPERF_RUN_TYPE=%s",
                  sweep_run_type_name(side->sweep.run_types[index % run_types]));
    strlist_pushf(&argv, arena, "-DPERF_SPEED_OF_LIGHT=%d", side->speed_of_light);
    if (builder->job->test->counters)
        strlist_push(&argv, arena, "-DPERF_COUNTERS_COMPILED");
    strlist_extend(&argv, arena, &plan->switches);
    push_axes(&argv, arena, side, index / run_types);
    for (size_t i = 0; i < builder->sources.count; i++)
        if (text_ends_with(builder->sources.files[i].path, ".c"))
            strlist_push(&argv, arena, builder->sources.files[i].path);
    strlist_push(&argv, arena, "-lgcc");
    return argv;
}

static int load(struct builder *builder, size_t index, const struct buffer *elf, struct error *err)
{
    struct model_side *side = builder->side;

    if (program_load(&side->programs[index], buffer_text(elf), elf->size, err) < 0)
        return ERR_BUILD;
    if (side->programs[index]->axis_values.size != 4 * (side->sweep.value_count + 1))
        return error_set(err, ERR_BUILD, "its .axis_values section does not match sweep.yml",
                         "leave that section to the build", "cannot load the kernel's ELF file");
    return 0;
}

static int load_or_queue(struct builder *builder, size_t index, struct error *err)
{
    const struct model_plan *plan = builder->job->recipe.state;
    struct compilation wanted = {index, plan->tools, .argv = command_for(builder, index)};
    struct buffer elf = {0};
    int rc = 0;

    digest_add_digest(&wanted.key, builder->sources.digest);
    digest_add_list(&wanted.key, &wanted.argv);
    if (build_cache_get(&elf, builder->job->home, wanted.key)) {
        rc = load(builder, index, &elf, err);
    } else {
        strlist_pushf(&wanted.argv, &builder->arena, "-o%zu.elf", index);
        *ARENA_PUSH(&builder->arena, builder->missing, builder->missing_count) = wanted;
    }
    buffer_free(&elf);
    return rc;
}

static int run_compiler(struct builder *builder, struct compilation *compilation,
                        struct arena *arena, struct error *err)
{
    const struct model_side *side = builder->side;
    const size_t run_types = side->sweep.run_type_count;
    const double timeout = builder->job->test->timeout;
    const double left = timeout - (clock_steady() - builder->started);
    const struct process process = {.argv = compilation->argv.items,
                                    .dir = builder->dir,
                                    .env = builder->environment,
                                    .output = &compilation->output,
                                    .errors = &compilation->output,
                                    .timeout = timeout > 0 ? left : 0};
    struct process_result result = {.timed_out = true};
    const int rc = timeout > 0 && left <= 0 ? 0 : process_run(&result, &process, err);

    if (rc < 0 || (result.status == 0 && !result.timed_out))
        return rc;
    compilation->failed = true;
    error_set(err, ERR_BUILD, NULL, "fix the kernel, or choose a commit at which it compiles",
              "cannot compile %s (%s)", builder->job->test->name,
              side->speed_of_light
                  ? model_variant_words(arena, &side->sweep, compilation->index / run_types,
                                        compilation->index % run_types)
                  : sweep_run_type_name(side->sweep.run_types[compilation->index]));
    error_cause(err, COMPILER " exited with status %d", result.status);
    if (result.timed_out) {
        error_cause(err, "the build was still running after its timeout of %s, and was stopped",
                    text_from_seconds(arena, timeout));
        error_hint(err, "if it needs longer, raise 'timeout' or pass --timeout");
    }
    return ERR_BUILD;
}

static int compile(void *context, size_t number, struct error *err)
{
    struct builder *builder = context;
    struct compilation *compilation = &builder->missing[number];
    struct arena arena = {0};
    struct buffer elf = {0};
    int rc = run_compiler(builder, compilation, &arena, err);

    if (rc == 0)
        rc = fs_read(&elf, arena_printf(&arena, "%s/%zu.elf", builder->dir, compilation->index),
                     err);
    if (rc == 0)
        rc = load(builder, compilation->index, &elf, err);
    if (rc == 0)
        rc = build_cache_put(builder->job->home, compilation->key, elf.data, elf.size, err);
    buffer_free(&elf);
    arena_free(&arena);
    return rc;
}

/* What the compiler said, in a fixed order and up to the first failure. Run types mostly give the
 * same warnings, so a repeat is left out. Returns whether the log ends with a failure. */
static bool write_log(const struct builder *builder, const char *path)
{
    struct buffer log = {0};
    struct error ignored;
    const char *previous = "";
    bool failed = false;

    for (size_t i = 0; i < builder->missing_count && !failed; i++) {
        const char *output = buffer_text(&builder->missing[i].output);

        failed = builder->missing[i].failed;
        if (!text_equal(output, previous))
            buffer_puts(&log, output);
        previous = output;
    }

    const int rc = fs_write(path, buffer_text(&log), log.size, 0, &ignored);
    buffer_free(&log);
    return failed && rc == 0;
}

static int compile_missing(struct builder *builder, const char *log, struct error *err)
{
    int rc = model_sources_write(&builder->sources, builder->dir, err);

    if (rc < 0)
        return rc;
    for (size_t i = 0; i < COUNT_OF(compiler_environment); i++)
        strlist_push(&builder->environment, &builder->arena, compiler_environment[i]);
    rc = parallel_for(builder->missing_count, builder->job->test->workers, compile, builder,
                      builder->job->observer, err);
    if (write_log(builder, log) && rc == ERR_BUILD)
        error_attach_log(err, log);
    for (size_t i = 0; i < builder->missing_count; i++)
        buffer_free(&builder->missing[i].output);
    return rc;
}

int model_build(struct model_side *side, const struct job *job, const struct site *site,
                struct error *err)
{
    const struct model_plan *plan = job->recipe.state;
    struct builder builder = {.side = side, .job = job, .started = clock_steady()};

    builder.dir = fs_join(&builder.arena, site->scratch, "sources");
    side->program_count =
        (side->speed_of_light ? sweep_variants(&side->sweep) : 1) * side->sweep.run_type_count;
    side->programs = arena_alloc(site->arena, side->program_count, sizeof *side->programs);
    model_sources_add_firmware(&builder.sources, &builder.arena);

    int rc = model_sources_add_sweep(&builder.sources, &builder.arena, site->tree, plan->folder,
                                     &side->sweep, err);
    for (size_t i = 0; rc == 0 && i < side->program_count; i++)
        rc = load_or_queue(&builder, i, err);
    if (rc == 0 && builder.missing_count > 0)
        rc = compile_missing(&builder, site->log, err);
    arena_free(&builder.arena);
    return rc;
}

void model_side_release(struct model_side *side)
{
    for (size_t i = 0; i < side->program_count; i++)
        program_free(side->programs[i]);
    side->program_count = 0;
}
