#include "drivers/command/meters/icount.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/dictionary.h"
#include "base/fs.h"
#include "base/text.h"

/* A program's start costs instructions for each variable, so their number is rounded up to this. */
enum { VARIABLES = 256 };

/* Libraries choose their code by these, and so does -march=native. False on another architecture.
 */
static bool add_instruction_set(struct digest *digest)
{
#ifdef __x86_64__
    unsigned vendor[4] = {0};
    unsigned basic[4] = {0};
    unsigned extended[4] = {0};
    __get_cpuid(0, &vendor[0], &vendor[1], &vendor[2], &vendor[3]);
    __get_cpuid(1, &basic[0], &basic[1], &basic[2], &basic[3]);
    __get_cpuid_count(7, 0, &extended[0], &extended[1], &extended[2], &extended[3]);
    const unsigned sets[] = {
        vendor[1],
        basic[2] & (bit_SSE3 | bit_PCLMUL | bit_SSSE3 | bit_FMA | bit_CMPXCHG16B | bit_SSE4_1 |
                    bit_SSE4_2 | bit_MOVBE | bit_POPCNT | bit_AES | bit_AVX | bit_F16C | bit_RDRND),
        extended[1] &
            (bit_BMI | bit_AVX2 | bit_BMI2 | bit_AVX512F | bit_RDSEED | bit_ADX | bit_SHA)};
    digest_add(digest, sets, sizeof sets);
    return true;
#else
    (void)digest;
    return false;
#endif
}

static bool is_on_path(struct arena *arena, const char *program)
{
    struct strlist folders = {0};
    const char *path = getenv("PATH");
    strlist_split(&folders, arena, path ? path : "", ":");
    for (size_t i = 0; i < folders.count; i++)
        if (access(fs_join(arena, folders.items[i], program), X_OK) == 0)
            return true;
    return false;
}

static int refuse(const char *cause, const char *hint, struct error *err)
{
    return error_set(err, ERR_INPUT, cause, hint, "cannot count instructions");
}

/* Rounded, with room for the few that a run adds. */
static size_t padded_variables(void)
{
    size_t count = VARIABLES / 8;
    for (char **entry = environ; *entry; entry++)
        count++;
    return (count / VARIABLES + 1) * VARIABLES;
}

/* The variables by which the C library or a language's runtime does more or less work. */
static void add_runtime_variables(struct digest *digest, struct arena *arena)
{
    static const char pattern[] =
        "@(LANG|LANGUAGE|LC_*|TZ|GLIBC_TUNABLES|MALLOC_*|OMP_*|*_NUM_THREADS|NODE_OPTIONS|NODE_ENV|"
        "GO@(GC|DEBUG|MAXPROCS|MEMLIMIT)|"
        "PYTHON@(OPTIMIZE|HASHSEED|MALLOC|DEVMODE|UNBUFFERED|DONTWRITEBYTECODE))";
    struct strlist found = {0};
    for (char **entry = environ; *entry; entry++)
        if (fnmatch(pattern, arena_strndup(arena, *entry, strcspn(*entry, "=")), FNM_EXTMATCH) == 0)
            strlist_push(&found, arena, *entry);
    strlist_sort(&found);
    digest_add_list(digest, &found);
}

int icount_find(struct icount *out, struct arena *arena, struct error *err)
{
    static const char *const places[] = {"icount", "../libexec/sweepdiff"};
    struct icount icount = {0};
    if (!add_instruction_set(&icount.identity))
        return refuse("that works only on x86-64", "use --meter cpu", err);
    const char *own = fs_parent(arena, fs_resolve(arena, "/proc/self/exe"));
    for (size_t i = 0; !icount.folder && i < COUNT_OF(places); i++) {
        const char *folder = fs_resolve(arena, fs_join(arena, own, places[i]));
        if (fs_is_file(fs_join(arena, folder, "sweepdiff-icount-amd64-linux")))
            icount.folder = folder;
    }
    if (!icount.folder)
        return refuse("the optional program sweepdiff-icount is not installed",
                      "install the package sweepdiff-icount, or build sweepdiff with the package "
                      "valgrind installed; --meter cpu needs neither",
                      err);
    if (!is_on_path(arena, "valgrind"))
        return refuse("valgrind is not on the PATH",
                      "install the package valgrind, or use --meter cpu", err);
    SCOPED(buffer) version = {0};
    const int rc = fs_read(&version, fs_join(arena, icount.folder, "version"), err);
    digest_add_text(&icount.identity, buffer_text(&version));
    digest_add_number(&icount.identity, (double)padded_variables());
    add_runtime_variables(&icount.identity, arena);
    /* The tool narrows the affinity mask, but a program can still ask how many there are. */
    digest_add_number(&icount.identity, (double)sysconf(_SC_NPROCESSORS_ONLN));
    if (rc == 0)
        *out = icount;
    return rc;
}

static void pad_environment(struct strlist *env, struct arena *arena)
{
    size_t count = 0;
    for (char **entry = environ; *entry; entry++)
        count++;
    for (size_t i = 0; i < env->count; i++) {
        const size_t length = strcspn(env->items[i], "=");
        count += env->items[i][length] == '=';
        count -= getenv(arena_strndup(arena, env->items[i], length)) != NULL;
    }
    for (const size_t wanted = padded_variables(); count < wanted; count++)
        strlist_pushf(env, arena, "SWEEPDIFF_PAD%zu=", count);
}

int icount_wrap(struct process *process, struct arena *arena, const struct icount *icount,
                struct icount_options options, struct error *err)
{
    struct strlist argv = {0};
    strlist_pushv(&argv, arena, "valgrind", "--tool=sweepdiff-icount", "--command-line-only=yes",
                  "--quiet", "--trace-children=yes", "--fair-sched=yes", "--vgdb=no",
                  arena_printf(arena, "--report=%s", options.report),
                  options.shares_clock ? "--share-clock=yes" : "--share-clock=no",
                  options.marks_children ? "--mark-children=yes" : "--mark-children=no",
                  options.by_address ? "--addresses=yes" : "--addresses=no", NULL);
    /* `go test` and `cargo bench` build first, which would take minutes under Valgrind. */
    if (options.skips_compilers)
        strlist_push(&argv, arena, "--trace-children-skip=*/pkg/tool/linux_amd64/*,*/bin/rustc");
    for (const char *const *word = process->argv; *word; word++)
        strlist_push(&argv, arena, *word);
    process->argv = argv.items;
    strlist_pushf(&process->env, arena, "VALGRIND_LIB=%s", icount->folder);
    /* How long Go's collector works beside the program would follow the real clock. */
    const char *debug = getenv("GODEBUG");
    strlist_pushf(&process->env, arena, "GODEBUG=gcstoptheworld=1,%s", debug ? debug : "");
    pad_environment(&process->env, arena);
    const int rc = fs_remove(options.report, err);
    return rc < 0 ? rc : fs_make_dirs(options.report, err);
}

int icount_read(struct counts *out, const char *report, struct error *err)
{
    enum { EVENT, PID, ROLE, INSTRUCTIONS, WAIVED, CLOCK_READS, CYCLE_READS, LEAPS, FIELDS };
    SCOPED(arena) arena = {0};
    SCOPED(buffer) text = {0};
    const int rc = fs_read(&text, fs_join(&arena, report, "counts"), err);
    if (rc < 0)
        return rc;
    struct strlist words = {0};
    strlist_split(&words, &arena, buffer_text(&text), " \n");
    struct counts counts = {0};
    struct dictionary started = {0};
    struct dictionary ended = {0};
    for (size_t i = 0; i + FIELDS <= words.count; i += FIELDS) {
        const char *const *line = words.items + i;
        const double instructions = strtod(line[INSTRUCTIONS], NULL);
        counts.saw_leap |= strtod(line[LEAPS], NULL) > 0;
        if (text_equal(line[EVENT], "exit"))
            dictionary_add(&ended, &arena, line[PID]);
        if (text_equal(line[ROLE], "shell")) {
            counts.shell += instructions;
            continue;
        }
        dictionary_add(&started, &arena, line[PID]);
        counts.programs += instructions;
        counts.untimed += strtod(line[CLOCK_READS], NULL) < 2 ? instructions : 0;
        counts.waived += strtod(line[WAIVED], NULL);
        counts.clock_reads += strtod(line[CLOCK_READS], NULL);
        counts.cycle_reads += strtod(line[CYCLE_READS], NULL);
    }
    for (size_t i = 0; i < started.texts.count; i++)
        counts.lost += !dictionary_has(&ended, started.texts.items[i]);
    *out = counts;
    return 0;
}
