/* A command here is shown to the user and written to their configuration, so each is one line that
 * works at other commits too: none names a single benchmark or executable. */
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

/* A harness's executables are known by a symbol, whatever the project calls them. */
#define CMAKE_BUILD(symbol)                                                                      \
    " && cmake --build " OWN " -j \"$(nproc)\" && { find " OWN " . -type f -executable ! -name " \
    "'*.so*' ! -path '*/_deps/*' -exec grep -l " symbol " {} + || :; } | sort >" OWN "/programs"
#define EACH_PROGRAM(arguments) \
    "while read -ru 4 program; do \"$program\" " arguments "; done 4<" OWN "/programs"

static void prefix_commands(struct found_test *test, struct arena *arena, const char *prefix)
{
    test->build = arena_printf(arena, "%s%s", prefix, test->build);
    test->run = arena_printf(arena, "%s%s", prefix, test->run);
}

/* Rust's own harness is unstable, and this lets a stable compiler build it. */
static bool fit_cargo(struct found_test *test, struct project *project)
{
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
    if (project_says(project, "pyproject.toml", "^build-backend.*(maturin|scikit_build|mesonpy)")) {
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
    test->run =
        arena_printf(arena, "PYTHONPATH=\"%s\" %s%s%s %s", python_path(test, project), test->run,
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

static bool fit_node(struct found_test *test, struct project *project)
{
    const char *text = project_text(project, "package.json");
    json_t *package = json_loads(strchrnul(text, '{'), 0, NULL);
    const json_t *scripts = json_object_get(package, "scripts");
    const char *script = json_object_get(scripts, "bench")       ? "bench"
                         : json_object_get(scripts, "benchmark") ? "benchmark"
                                                                 : NULL;
    const bool builds = json_object_get(scripts, "build");
    json_decref(package);
    if (!script)
        return false;
    const char *install = NPM_COPY "npm ls >/dev/null || " NPM_INSTALL;
    if (project_has(project, "package-lock.json"))
        install = NPM_COPY NPM_INSTALL;
    else if (project_has(project, "pnpm-lock.yaml"))
        install = "pnpm install --frozen-lockfile";
    else if (project_has(project, "yarn.lock"))
        install = "yarn install --frozen-lockfile";
    test->build = arena_printf(project->arena, "%s%s", install, builds ? "; npm run build" : "");
    test->run = arena_printf(project->arena, "npm run --silent %s --", script);
    return true;
}

/* Flags in the environment would replace a Makefile's defaults, which may be more than an -O. */
static bool fit_make(struct found_test *test, struct project *project)
{
    if (!project_says(project, MAKEFILES " **/*.mk", "C(XX)?FLAGS" SPACE "\\?="))
        prefix_commands(test, project->arena,
                        "export CFLAGS=\"${CFLAGS--O2 -g}\" CXXFLAGS=\"${CXXFLAGS--O2 -g}\"; ");
    return true;
}

const struct project_kind project_kinds[] = {
    {.test = {.name = "go",
              .description = "the benchmarks of a Go module",
              .build = GO_TEST " ./...",
              .run = GO_TEST " -bench=. -benchmem ./...",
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
              .build = CMAKE_BUILD("_ZN9benchmark"),
              .run = EACH_PROGRAM("--benchmark_out=/dev/fd/3 \"$@\" 3>&1 >&2"),
              .fingerprint = "${CXX:-c++} --version"},
     .manifest = "CMakeLists.txt",
     .globs = CXX_FILES,
     .sign = "include" SPACE "[<\"]benchmark/benchmark\\.h|benchmark::State",
     .fit = fit_gbench},
    {.test = {.name = "catch2",
              .description = "the Catch2 benchmarks of a CMake project",
              .build = CMAKE_BUILD("_ZN5Catch9Benchmark9Benchmark"),
              .run = EACH_PROGRAM("-r xml \"${" FILTER_CATCH2_VARIABLE
                                  ":-~[.],[!benchmark],[benchmark]}\" \"$@\""),
              .fingerprint = "${CXX:-c++} --version"},
     .manifest = "CMakeLists.txt",
     .globs = CXX_FILES,
     .sign = "BENCHMARK(_ADVANCED)?" SPACE "\\(" SPACE "(\"|.*\\)" SPACE "(\\{|\\(Catch))",
     .fit = fit_catch2},
    /* A project's `addopts` may measure coverage, run in parallel or skip the benchmarks. */
    {.test = {.name = "pytest",
              .description = "the pytest-benchmark tests of a Python package",
              .run = "pytest -o addopts= --benchmark-only --benchmark-json=\"$SWEEPDIFF_OUT\"",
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
    /* The target either runs the benchmark or is its executable. */
    {.test = {.name = "make",
              .description = "the 'bench' target of a Makefile",
              .build = "make bench",
              .run = "if [ -f bench ] && make -q bench; then ./bench \"$@\"; "
                     "else make -s bench \"$@\"; fi"},
     .globs = MAKEFILES,
     .sign = "^([^#:=[:space:]][^#:=]* )?bench( [^#:=]*)?" SPACE "::?([^:=]|$)",
     .last_resort = true,
     .fit = fit_make},
    {.test.name = NULL},
};
