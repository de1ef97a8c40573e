#include "drivers/model/compiler.h"

#include "base/clock.h"
#include "base/fs.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "cache/build_cache.h"
#include "drivers/model/sources.h"

#define COMPILER "riscv64-unknown-elf-gcc"

/* They are part of the variant, so a change here sets every stored run aside. */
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

struct batch {
    const struct model_compiler *compiler;
    struct compilation *compilations;
};

int model_tools_digest(struct digest *out, struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) version = {0};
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
    return rc;
}

struct strlist model_compiler_command(struct arena *arena)
{
    struct strlist argv = {0};

    strlist_push(&argv, arena, COMPILER);
    for (size_t i = 0; i < COUNT_OF(compiler_flags); i++)
        strlist_push(&argv, arena, compiler_flags[i]);
    return argv;
}

static int run_compiler(const struct model_compiler *compiler, struct compilation *compilation,
                        struct arena *arena, struct error *err)
{
    const double timeout = compiler->job->test->timeout;
    const double left = timeout - (clock_steady() - compiler->started);
    struct process process = {.argv = compilation->argv.items,
                              .dir = compilation->dir,
                              .output = &compilation->output,
                              .errors = &compilation->output,
                              .timeout = timeout > 0 ? left : 0};
    struct process_result result = {.timed_out = true};

    for (size_t i = 0; i < COUNT_OF(compiler_environment); i++)
        strlist_push(&process.env, arena, compiler_environment[i]);

    const int rc = timeout > 0 && left <= 0 ? 0 : process_run(&result, &process, err);
    if (rc < 0 || (result.status == 0 && !result.timed_out))
        return rc;
    compilation->failed = true;
    error_set(err, ERR_BUILD, NULL, "fix the kernel, or choose a commit at which it compiles",
              "cannot compile %s (%s)", compiler->job->test->name, compilation->purpose);
    error_cause(err, COMPILER " exited with status %d", result.status);
    if (result.timed_out) {
        error_cause(err, "the build was still running after its timeout of %s, and was stopped",
                    text_from_seconds(arena, timeout));
        error_hint(err, "if it needs longer, raise 'timeout' or pass --timeout");
    }
    return ERR_BUILD;
}

static int compile(void *context, size_t index, struct error *err)
{
    const struct batch *batch = context;
    struct compilation *compilation = &batch->compilations[index];
    SCOPED(arena) arena = {0};
    SCOPED(buffer) product = {0};
    int rc = run_compiler(batch->compiler, compilation, &arena, err);

    if (rc == 0)
        rc = fs_read(&product, compilation->product, err);
    if (rc == 0)
        rc = build_cache_put(batch->compiler->job->home, compilation->key, product.data,
                             product.size, err);
    return rc;
}

/* What the compiler said, in a fixed order and up to the first failure. Run types mostly give the
 * same warnings, so a repeat is left out. Returns whether the log ends with a failure. */
static bool write_log(struct model_compiler *compiler, const struct compilation *compilations,
                      size_t count)
{
    struct buffer *said = &compiler->said;
    bool failed = false;

    for (size_t i = 0; i < count && !failed; i++) {
        const char *output = buffer_text(&compilations[i].output);

        failed = compilations[i].failed;
        if (!text_ends_with(buffer_text(said), output))
            buffer_puts(said, output);
    }
    return fs_write(compiler->log, buffer_text(said), said->size, 0, ERROR_IGNORED) == 0 && failed;
}

int model_compile(struct model_compiler *compiler, struct compilation *compilations, size_t count,
                  struct error *err)
{
    const struct job *job = compiler->job;
    struct batch batch = {compiler, compilations};
    const int rc = parallel_for(count, job->test->workers, compile, &batch, job->observer, err);

    if (write_log(compiler, compilations, count) && rc == ERR_BUILD)
        error_attach_log(err, compiler->log);
    for (size_t i = 0; i < count; i++)
        buffer_free(&compilations[i].output);
    return rc;
}
