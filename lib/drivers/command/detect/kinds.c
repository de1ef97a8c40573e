/* A command here is shown to the user and written to their configuration, so each is one line that
 * works at other commits too: none names a single benchmark or executable.
 *
 * A verdict rests on many runs in pairs, whereas a harness's defaults are meant for one long run.
 * So each command has its harness measure briefly, where that can be said from outside. */
#include "drivers/command/detect/kinds.h"

#include <fnmatch.h>
#include <jansson.h>
#include <string.h>
#include <strings.h>

#include "base/fs.h"
#include "base/text.h"
#include "drivers/command/filters.h"

#define OWN "\"$SWEEPDIFF_BUILD_DIR\""
#define SPACE "[[:space:]]*"
#define WORD "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define CXX_FILES "**/*.cpp **/*.cc **/*.cxx **/*.cu **/*.c++"
#define MAKEFILES "GNUmakefile makefile Makefile"

/* `go test` would strip the executable. */
#define GO_TEST "go test -vet=off -ldflags='-s=false -w=false' -run='^$'"
#define CARGO_BENCH \
    "CARGO_TARGET_DIR=" OWN " CARGO_PROFILE_BENCH_DEBUG=true cargo bench --workspace"
/* Before 0.5, criterion takes whole seconds. */
#define CRITERION_BRIEFLY "--warm-up-time 1 --measurement-time 1 --nresamples 2000 --noplot"
/* Before 1.8, Google Benchmark takes no unit. */
#define GBENCH_SECONDS "0.1"
#define GBENCH_SIGN "include" SPACE "[<\"]benchmark/benchmark\\.h|benchmark::State"
#define MAKE_RULE(target) "^([^#:=[:space:]][^#:=]* )?" target "( [^#:=]*)?" SPACE "::?([^:=]|$)"

/* A harness's executables are known by a symbol, whatever the project calls them. */
#define PROGRAMS OWN "/programs"
#define LIST_PROGRAMS(symbol)                                                          \
    "{ find " OWN                                                                      \
    " . -type f -executable ! -name '*.so*' ! -path '*/_deps/*' -exec grep -l " symbol \
    " {} + || :; } | sort >" PROGRAMS
#define CMAKE_BUILD(symbol) " && cmake --build " OWN " -j \"$(nproc)\" && " LIST_PROGRAMS(symbol)
/* A build of the user's own leaves no list. */
#define EACH_PROGRAM(symbol, arguments)                                                     \
    "[ -s " PROGRAMS                                                                        \
    " ] || " LIST_PROGRAMS(symbol) "; while read -ru 4 program; do \"${program:?none with " \
                                   "benchmarks was built}\" " arguments                     \
                                   "; done 4<<<\"$(<" PROGRAMS ")\""
#define GBENCH_SYMBOL "_ZN9benchmark"
#define CATCH2_SYMBOL "_ZN5Catch9Benchmark9Benchmark"

static void prefix_commands(struct found_test *test, struct arena *arena, const char *prefix)
{
    test->build = arena_printf(arena, "%s%s", prefix, test->build);
    test->run = arena_printf(arena, "%s%s", prefix, test->run);
}

/* Any other harness refuses criterion's options, the library's own too. To leave that one out the
 * targets must be selected, which fails for one that needs a feature. */
static bool has_only_criterion(struct project *project)
{
    const char *targets = "**/benches/*.rs **/benches/*/main.rs";
    const size_t count = project_find(project, targets, "criterion_main!").count;
    return count && count == project_find(project, targets, "^").count &&
           !project_says(project, "**/*.rs", "^" SPACE "#\\[bench\\]") &&
           !project_says(project, "**/Cargo.toml",
                         "^required-features|^(divan|iai|gungraun|bencher)|^criterion.*\"0\\.[12]");
}

static bool fit_cargo(struct found_test *test, struct project *project)
{
    if (has_only_criterion(project)) {
        test->build = CARGO_BENCH " --bench '*' --no-run";
        test->run = CARGO_BENCH " --bench '*' -- " CRITERION_BRIEFLY " 2>&1";
    }
    /* Rust's own harness is unstable, and this lets a stable compiler build it. */
    if (project_says(project, "**/*.rs", "feature\\(test\\)"))
        prefix_commands(test, project->arena, "RUSTC_BOOTSTRAP=1 ");
    return true;
}

static bool matches(const char *name, const char *glob)
{
    return fnmatch(glob, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* Turns on the project's options whose names match `wanted`. */
static void configure_cmake(struct found_test *test, struct project *project, const char *wanted)
{
    struct arena *arena = project->arena;
    struct strlist words = {0};
    strlist_push(&words, arena,
                 "cmake -S . -B " OWN " -DCMAKE_BUILD_TYPE=RelWithDebInfo "
                 "-DBENCHMARK_ENABLE_TESTING=OFF");
    const char *at = project_text(project, "CMakeLists.txt");
    while ((at = strcasestr(at, "option"))) {
        at += strlen("option");
        at += strspn(at, " \t");
        if (*at != '(')
            continue;
        at += strspn(at, "( \t\r\n");
        const char *name = arena_strndup(arena, at, strspn(at, WORD));
        if (matches(name, wanted) &&
            !matches(name, "@(BENCHMARK_*|?(*_)@(NO|DISABLE|SKIP|SYSTEM|EXTERNAL|RUN)_*)"))
            strlist_add(&words, arena, arena_printf(arena, "-D%s=ON", name));
    }
    test->build = arena_printf(arena, "%s%s", strlist_join(&words, arena, " "), test->build);
}

static bool fit_gbench(struct found_test *test, struct project *project)
{
    configure_cmake(test, project, "*BENCH?(ES|MARK|MARKS|MARKING)");
    return true;
}

static bool fit_catch2(struct found_test *test, struct project *project)
{
    configure_cmake(test, project, "*@(BENCH?(ES|MARK|MARKS|MARKING)|TEST?(S|ING))");
    return project_says(project, CXX_FILES " **/*.h **/*.hpp", "include.*[<\"/]catch(2/|[._])");
}

/* The worktree goes before any installed copy of the package, editable or not. */
static const char *python_path(struct found_test *test, struct project *project)
{
    struct arena *arena = project->arena;
    struct strlist path = {0};
    if (project_says(project, "pyproject.toml",
                     "^build-backend.*(maturin|scikit_build|mesonpy)|ext-modules")) {
        /* Else pytest would put the sources, which lack the compiled part, before the build. */
        test->run = arena_printf(arena, "%s --import-mode=append", test->run);
        test->build = "python3 -m pip install --no-deps --target " OWN " .";
        strlist_push(&path, arena, "$SWEEPDIFF_BUILD_DIR");
    } else if (project_says(project, "setup.py", "ext_modules|rust_extensions")) {
        test->build = "python3 setup.py build_ext --inplace";
    }
    static const char *const folders[] = {"src", "lib", "python"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (project_has(project, folders[i]) &&
            !project_has(project, fs_join(arena, folders[i], "__init__.py")))
            strlist_pushf(&path, arena, "$PWD/%s", folders[i]);
    strlist_push(&path, arena, "$PWD${PYTHONPATH:+:$PYTHONPATH}");
    return strlist_join(&path, arena, ":");
}

/* Benchmarks are often kept out of what pytest collects, by their folder or their files' names. */
static bool fit_pytest(struct found_test *test, struct project *project)
{
    struct arena *arena = project->arena;
    struct strlist folders = {0};
    struct strlist names = {0};
    for (size_t i = 0; i < project->files.count; i++) {
        const char *file = project->files.items[i];
        const char *name = fs_base_name(file);
        const char *top = name == file ? "." : arena_strndup(arena, file, strcspn(file, "/"));
        strlist_add(&folders, arena,
                    text_shell_word(arena, *top == '-' ? fs_join(arena, ".", top) : top));
        if (!matches(name, "@(test_*|*_test|conftest).py"))
            strlist_add(&names, arena, matches(name, "bench_*") ? "bench_*.py" : name);
    }
    const char *patterns = arena_printf(arena, "python_files=test_*.py *_test.py %s",
                                        strlist_join(&names, arena, " "));
    const char *path = python_path(test, project);
    test->run =
        arena_printf(arena, "PYTHONPATH=\"%s\" %s%s%s %s", path, test->run,
                     names.count ? " -o " : "", names.count ? text_shell_word(arena, patterns) : "",
                     strlist_has(&folders, ".") ? "." : strlist_join(&folders, arena, " "));
    return true;
}

/* A copy of the user's packages spares a download, and npm then makes it fit the commit. Its links
 * are relative, so those of a workspace lead to the side's own code. */
#define NPM_COPY                                            \
    "if [ -d \"$SWEEPDIFF_CHECKOUT/node_modules\" ]; then " \
    "cp -a \"$SWEEPDIFF_CHECKOUT/node_modules/.\" node_modules; fi; "
#define NPM_INSTALL "npm install --include=dev --prefer-offline --no-audit --no-fund"

/* benchmark.js has neither flags nor variables, but its defaults can be set before a suite loads.
 * The run writes that script, since the user may replace the build. */
#define BRIEF_SCRIPT "$SWEEPDIFF_BUILD_DIR/brief.cjs"
#define BRIEF_LOAD                                                                        \
    "echo 'try { Object.assign(require(require.resolve(\"benchmark\", {paths: [\".\"]}))" \
    ".options, {minTime: 0.01, maxTime: 0.3}) } catch {}' >\"" BRIEF_SCRIPT "\"; "        \
    "NODE_OPTIONS=\"${NODE_OPTIONS-} -r \\\"" BRIEF_SCRIPT "\\\"\" "

/* Older versions wait for changes, and print no table to a pipe. */
static const char *vitest_options(struct arena *arena, const char *script)
{
    const char *command = strstr(script, "vitest ");
    if (!command || strpbrk(command, ";&|") || strstr(command, "--outputJson"))
        return "";
    return arena_printf(arena, "%s --outputJson \"$SWEEPDIFF_OUT\"",
                        strstr(command, "--run") ? "" : " --run");
}

static bool fit_node(struct found_test *test, struct project *project)
{
    const char *text = project_text(project, "package.json");
    json_t *package = json_loads(strchrnul(text, '{'), 0, NULL);
    const json_t *scripts = json_object_get(package, "scripts");
    const char *script = json_object_get(scripts, "bench")       ? "bench"
                         : json_object_get(scripts, "benchmark") ? "benchmark"
                                                                 : NULL;
    const bool builds = json_object_get(scripts, "build");
    const bool has_benchmark_js =
        json_object_get(json_object_get(package, "devDependencies"), "benchmark") ||
        json_object_get(json_object_get(package, "dependencies"), "benchmark");
    const char *command = script ? json_string_value(json_object_get(scripts, script)) : NULL;
    const char *options = command ? vitest_options(project->arena, command) : NULL;
    json_decref(package);
    if (!options)
        return false;
    const char *run = arena_printf(project->arena, "npm run --silent %s --", script);
    const char *install = NPM_COPY "npm ls >/dev/null || " NPM_INSTALL;
    const char *manager = "npm";
    if (project_has(project, "package-lock.json")) {
        install = NPM_COPY NPM_INSTALL;
    } else if (project_has(project, "pnpm-lock.yaml")) {
        install = "pnpm install --frozen-lockfile";
    } else if (project_has(project, "yarn.lock")) {
        /* Only Yarn's own `run` finds packages that are in no node_modules. */
        manager = "yarn";
        install = "yarn install --frozen-lockfile";
        run = arena_printf(project->arena, "yarn run --silent %s", script);
    }
    test->build =
        builds ? arena_printf(project->arena, "%s; %s run build", install, manager) : install;
    test->run =
        arena_printf(project->arena, "%s%s%s", has_benchmark_js ? BRIEF_LOAD : "", run, options);
    return true;
}

/* The target either runs the benchmark or is its executable. */
static bool fit_make(struct found_test *test, struct project *project)
{
    struct arena *arena = project->arena;
    const char *target =
        project_says(project, MAKEFILES, MAKE_RULE("bench")) ? "bench" : "benchmark";
    test->build = arena_printf(arena, "make %s", target);
    test->run = arena_printf(
        arena, "if [ -f %s ] && make -q %s; then ./%s \"$@\"; else make -s %s \"$@\"; fi", target,
        target, target, target);
    if (project_says(project, CXX_FILES " **/*.h **/*.hpp", GBENCH_SIGN))
        prefix_commands(test, arena, "export BENCHMARK_MIN_TIME=" GBENCH_SECONDS "; ");
    /* Flags in the environment would replace a Makefile's defaults, which may be more than an -O.
     */
    if (!project_says(project, MAKEFILES " **/*.mk", "C(XX)?FLAGS" SPACE "\\?="))
        prefix_commands(test, arena,
                        "export CFLAGS=\"${CFLAGS--O2 -g}\" CXXFLAGS=\"${CXXFLAGS--O2 -g}\"; ");
    return true;
}

const struct project_kind project_kinds[] = {
    {.test = {.name = "go",
              .description = "the benchmarks of a Go module",
              .build = GO_TEST " ./...",
              .run = GO_TEST " -bench=. -benchtime=100ms -benchmem ./...",
              .fingerprint = "go version"},
     .manifest = "go.mod",
     .globs = "**/*_test.go",
     .sign = "^func Benchmark"},
    {.test = {.name = "cargo",
              .description = "the benchmarks of a Cargo crate or workspace",
              .build = CARGO_BENCH " --no-run",
              .run = CARGO_BENCH " 2>&1",
              .fingerprint = "rustc --version"},
     .manifest = "Cargo.toml",
     .globs = "**/*.rs **/Cargo.toml",
     .sign = "^" SPACE "(#\\[bench\\]|\\[\\[bench\\]\\])",
     .fit = fit_cargo},
    {.test = {.name = "gbench",
              .description = "the Google Benchmark programs of a CMake project",
              .build = CMAKE_BUILD(GBENCH_SYMBOL),
              .run = EACH_PROGRAM(GBENCH_SYMBOL, "--benchmark_min_time=" GBENCH_SECONDS
                                                 " --benchmark_out=/dev/fd/3 \"$@\" 3>&1 >&2"),
              .fingerprint = "${CXX:-c++} --version"},
     .manifest = "CMakeLists.txt",
     .globs = CXX_FILES,
     .sign = GBENCH_SIGN,
     .fit = fit_gbench},
    {.test = {.name = "catch2",
              .description = "the Catch2 benchmarks of a CMake project",
              .build = CMAKE_BUILD(CATCH2_SYMBOL),
              .run = EACH_PROGRAM(CATCH2_SYMBOL,
                                  "-r xml --benchmark-resamples 100 \"${" FILTER_CATCH2_VARIABLE
                                  ":-~[.],[!benchmark],[benchmark]}\" \"$@\""),
              .fingerprint = "${CXX:-c++} --version"},
     .manifest = "CMakeLists.txt",
     .globs = CXX_FILES,
     .sign = "BENCHMARK(_ADVANCED)?" SPACE "\\(" SPACE "(\"|.*\\)" SPACE "(\\{|\\(Catch))",
     .fit = fit_catch2},
    /* A project's `addopts` may measure coverage, run in parallel or skip the benchmarks. */
    {.test = {.name = "pytest",
              .description = "the pytest-benchmark tests of a Python package",
              .run = "pytest -o addopts= --benchmark-only --benchmark-max-time=0.1 "
                     "--benchmark-json=\"$SWEEPDIFF_OUT\"",
              .fingerprint = "python3 --version"},
     .globs = "**/*.py",
     .sign = "def test.*[(, ]benchmark[,:)]|^[[:space:]]+benchmark\\.pedantic\\(|"
             "pytest\\.mark\\.benchmark|: BenchmarkFixture",
     .fit = fit_pytest},
    {.test = {.name = "node",
              .description = "the benchmark script of a Node package",
              .fingerprint = "node --version"},
     .manifest = "package.json",
     .globs = "package.json",
     .sign = "\"bench(mark)?\"",
     .fit = fit_node},
    {.test = {.name = "make", .description = "the benchmark target of a Makefile"},
     .globs = MAKEFILES,
     .sign = MAKE_RULE("bench(mark)?"),
     .last_resort = true,
     .fit = fit_make},
    {.test.name = NULL},
};
