#include "drivers/command/profilers/profilers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"
#include "drivers/command/profilers/counted.h"
#include "drivers/command/profilers/runtimes.h"
#include "drivers/command/profilers/sampler.h"

/* With this much of the samples in the project's own binaries, an interpreter only drives them. */
static const double LEAST_NATIVE_SHARE = 0.3;

const char *profilers_variable(const struct process *process, const char *name)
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

/* Google Benchmark's filter, which a flag of the command's own overrides. */
static const char *filter_for(struct arena *arena, const struct table *only)
{
    struct buffer filter = {0};
    for (size_t row = 0; row < table_rows(only); row++) {
        buffer_puts(&filter, row ? "|^" : "^");
        for (const char *at = table_cell(only, row, TABLE_MARKER); *at; at++)
            buffer_printf(&filter, strchr("\\^$.|?*+()[]{}", *at) ? "\\%c" : "%c", *at);
        buffer_putc(&filter, '$');
    }
    return buffer_finish(&filter, arena);
}

/* `go test` links without symbols or lines, and GOFLAGS can hold no space to undo both. */
static int keep_go_symbols(struct process *process, struct arena *arena, const char *dir,
                           struct error *err)
{
    static const char script[] = "#!/usr/bin/env bash\n"
                                 "words=()\n"
                                 "for word; do\n"
                                 "    [[ $1 == */link && $word == -[sw] ]] || words+=(\"$word\")\n"
                                 "done\n"
                                 "exec \"${words[@]}\"\n";
    const char *path = fs_join(arena, dir, "go-tool");
    const int rc = fs_write(path, script, strlen(script), 0, err);
    if (rc == 0 && chmod(path, S_IRWXU) == 0 && !strpbrk(path, " \t'\""))
        strlist_pushf(&process->env, arena, "GOFLAGS=-toolexec=%s %s", path,
                      profilers_variable(process, "GOFLAGS"));
    return rc;
}

static int run_sampled(struct stacks *out, struct process *process, const char *dir,
                       struct error *err)
{
    const bool chooses = out->method == METHOD_SAMPLING && !out->runs;
    struct unwinder unwinder = {.stacks = out};
    struct sampler *sampler = NULL;
    struct error refusal;
    int rc = chooses || out->method == METHOD_RUNTIME
                 ? runtimes_attach(process, &out->arena, dir, err)
                 : 0;
    if (rc == 0 && out->method == METHOD_SAMPLING)
        sampler_start(&sampler, &unwinder, &refusal);
    if (rc == 0)
        rc = process_check(NULL, process, ERR_RUN, "the profiled run failed", err);
    const bool has_sampled = sampler != NULL;
    const size_t lost = has_sampled ? sampler_stop(sampler) : 0;
    if (rc < 0)
        return rc;

    const size_t count = out->count;
    const double in_runtimes = runtimes_read(out, dir);
    if (chooses && in_runtimes > 0 &&
        (double)unwinder.in_own_binaries <= LEAST_NATIVE_SHARE * (double)unwinder.total)
        out->method = METHOD_RUNTIME;
    if (out->method == METHOD_RUNTIME)
        return 0;
    if (!has_sampled) {
        *err = refusal;
        return ERR_IO;
    }
    out->count = count;
    unwinder_finish(&unwinder, unwinder.total ? 1 + (double)lost / (double)unwinder.total : 1);
    return 0;
}

int profilers_run(struct stacks *out, struct process *process, const struct driver_side *side,
                  const struct table *only, struct error *err)
{
    struct arena *arena = side->arena;
    const char *dir = fs_join(arena, side->scratch, "profile");
    if (only)
        strlist_pushf(&process->env, arena, "BENCHMARK_FILTER=%s", filter_for(arena, only));
    int rc = fs_remove(dir, err);
    if (rc == 0)
        rc = keep_go_symbols(process, arena, dir, err);
    if (rc == 0)
        rc = (out->method == METHOD_COUNTING ? counted_run : run_sampled)(out, process, dir, err);
    if (rc == 0)
        stacks_end_run(out);
    return rc;
}
