#!/usr/bin/env bats
# What is detected and when, and what the user is told on the way to a first verdict.
# shellcheck disable=SC2016 # the commands are for sweepdiff's shell

load ../../support/detect

setup() {
    new_repository
}

make_project() {
    printf 'bench: bench.c\n\t$(CC) $(CFLAGS) -o bench bench.c\n' >Makefile
    printf '#include <stdio.h>\nint main(void) { printf("BenchmarkWork 1 %%d ns/op\\n", 1000 * __OPTIMIZE__); }\n' >bench.c
    slow_down bench.c
}

@test "a Makefile's bench is run when it is a program, and init --detect saves the same test" {
    make_project
    expect 1 sweepdiff compare
    stderr_has "build: " "make bench" "init --detect"
    expect 0 sweepdiff list
    stdout_has "detected" "make bench"
    expect 0 sweepdiff init --detect
    same "$(git status --short)" "?? .sweepdiff.yml"
    expect 1 sweepdiff compare
    # Only under the same settings is the first comparison replayed.
    neither_has "no test is defined" "building"
    stderr_has "this comparison's 10 runs are cached"
    expect 2 sweepdiff init --detect
    stderr_has "never replaced"
}

@test "a Makefile's benchmark is made when it is a recipe, from any folder and under shared settings" {
    mkdir docs
    printf '.PHONY: benchmark\ncheck benchmark:\n\techo BenchmarkWork 1 1000 ns/op\n' >Makefile
    slow_down Makefile
    cd docs
    expect 1 sweepdiff compare
    echo 'min_delta: 1ms' >../.sweepdiff.yml
    expect 0 sweepdiff compare
}

@test "nothing is detected where a test is defined" {
    make_project
    echo 'tests: {mine: {run: echo BenchmarkMine 1 5 ns/op}}' >.sweepdiff.yml
    same "$(sweepdiff list --names)" mine
    expect 0 sweepdiff compare
}

@test "every kind is found, a Makefile only alone, and no project without a benchmark" {
    echo 'module m' >go.mod
    echo '{"keywords": ["bench"]}' >package.json
    printf 'bench := 1\nbench-all:\n' >Makefile
    touch Cargo.toml CMakeLists.txt
    slow_down Makefile
    same "$(sweepdiff list --names)" ""
    expect 2 sweepdiff compare
    stderr_has "sweepdiff compare --build make --run ./bench"
    expect 2 sweepdiff init --detect
    same "$(git status --short)" ""

    echo 'func BenchmarkA(b *testing.B) {}' >a_test.go
    echo '{"scripts": {"bench": "true"}}' >package.json
    echo 'bench:' >>Makefile
    echo '[[bench]]' >Cargo.toml
    printf '#include <catch2/catch.hpp>\nBENCHMARK("a") { return 1; };\n' >a.cpp
    commit "Add benchmarks"
    expect 0 sweepdiff list --json
    json '[.tests[] | select(.detected).name]' '["go","cargo","catch2","node"]'
    expect 0 sweepdiff init
    stdout_has "wrote  sweeps/" "Go module" "init --detect"
}

@test "the commands fit the project's package manager, harnesses and compiled parts" {
    mkdir benches
    echo '[[bench]]' >Cargo.toml
    echo 'criterion_main!(all);' >benches/a.rs
    echo '{"scripts": {"bench": "vitest bench", "build": "tsc"}}' >package.json
    touch yarn.lock
    echo '[[tool.setuptools.ext-modules]]' >pyproject.toml
    echo 'def test_a(benchmark): pass' >test_a.py
    commit "Start"
    expect 0 sweepdiff list
    stdout_has "--bench '*' -- --warm-up-time 1" "; yarn run build" \
        'yarn run --silent bench --run --outputJson' "pip install --no-deps" --import-mode=append

    # Rust's own harness would refuse criterion's options.
    echo '#[bench]' >benches/b.rs
    commit "Mix harnesses"
    expect 0 sweepdiff list
    neither_has --warm-up-time
}

@test "a filter that loses a benchmark is given up" {
    cat >bench <<'END'
#!/bin/sh
echo 'name,iterations,real_time,cpu_time,time_unit'
echo 'other,1,5,5,ns'
echo >>"$EVENTS"
time=$((1000 + $(wc -l <"$EVENTS")))
[ -n "$BENCHMARK_FILTER" ] || echo "work,1,$time,$time,ns"
END
    chmod +x bench
    slow_down bench
    expect 1 sweepdiff compare --run ./bench --ignore marker=other
    same "$(grep -c "left out a benchmark under its harness's filter" <<<"${stderr:-}")" 2
}

@test "a slowdown that shows only after another benchmark is not filtered away" {
    cat >bench <<'END'
#!/bin/sh
echo 'name,iterations,real_time,cpu_time,time_unit'
echo "${BENCHMARK_FILTER:-all}" >>"$EVENTS"
time=$((500 + $(wc -l <"$EVENTS")))
[ -n "$BENCHMARK_FILTER" ] || { echo 'other,1,5,5,ns'; time=$((time + 1000)); }
echo "work,1,$time,$time,ns"
END
    chmod +x bench
    slow_down bench
    expect 1 sweepdiff compare --run ./bench --no-trace --no-explain
    same "$(grep -c work "$EVENTS")" 2
}

@test "a result that cannot be read costs one build" {
    make_project
    expect 2 sweepdiff compare --build 'echo built >>"$EVENTS"' --run 'echo hello'
    same "$(cat "$EVENTS")" built
    expect 2 sweepdiff compare --no-trace --build 'sleep 5; echo slowly >>"$EVENTS"' --run 'echo hello'
    same "$(xargs <"$EVENTS")" "built slowly"
}

@test "the run after a slow first build leaves neither side warmer than the other" {
    make_project
    expect 0 sweepdiff compare --no-trace --build '[ -e "$EVENTS.slept" ] || sleep 5; touch "$EVENTS.slept"' \
        --run 'if [ -e warm ]; then echo BenchmarkA 1 1 ns/op; else echo BenchmarkA 1 9 ns/op; fi; touch warm' --json
    json '[.unchanged[] | .baseline_runs + .current_runs] | flatten | unique' '[1]'
}

@test "benchmark.js measures briefly, also with another build" {
    echo '{"scripts": {"bench": "node bench.js"}, "devDependencies": {"benchmark": "2"}}' >package.json
    echo 'console.log("work x", require("benchmark").options.maxTime * 1e9 / 1000, "ops/sec ±1% (9 runs sampled)")' >bench.js
    slow_down bench.js
    NODE_PATH=/usr/share/nodejs npm_config_update_notifier=false expect 1 sweepdiff compare --build true \
        --no-trace --no-explain --iterations 1 --json
    json '[.points[].baseline]' '[300000]'
}

@test "a harness's filter is used under another meter too" {
    cat >bench <<'END'
#!/bin/sh
echo 'name,iterations,real_time,cpu_time,time_unit'
time=$((1000 + $(wc -l <"$EVENTS")))
echo "work,1,$time,$time,ns"
[ "$BENCHMARK_FILTER" = '^work$' ] || echo 'other,1,5,5,ns'
echo "${BENCHMARK_FILTER:-all}" >>"$EVENTS"
END
    chmod +x bench
    slow_down bench
    expect 1 sweepdiff compare --run ./bench --meter cpu --min-delta blocked_time=1h --no-explain --json
    json '[.points[].marker]' '["work"]'
    same "$(uniq "$EVENTS" | xargs)" 'all ^work$'
}

# Its benchmarks are named by the file "names", and print the time of so many rounds of work.
counted_project() {
    [[ -d $BUILD_DIR/icount ]] || skip "sweepdiff-icount was not built"
    cc -O1 -xc - -o ../bench <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
int main(void) {
    const char *filter = getenv("BENCHMARK_FILTER");
    FILE *events = fopen(getenv("EVENTS"), "a"), *names = fopen("names", "r");
    fprintf(events, "%s\n", filter ? filter : "all");
    char name[9];
    for (long rounds; fscanf(names, "%8s %ld", name, &rounds) == 2;) {
        if (filter && !strstr(filter, name)) continue;
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (volatile long i = rounds + (*name == 'w') * ftell(events); i > 0; i--) {}
        clock_gettime(CLOCK_MONOTONIC, &end);
        printf("%s: Mean +- std dev: %ld ns +- 1 ns\n", name,
               (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
    }
}
END
    counting=(--run "$BATS_TEST_TMPDIR/bench" --no-trace --no-explain --json --meter instructions)
}

@test "a harness's filter is used while counting instructions" {
    counted_project
    printf 'work 1000\nother 500\n' >names
    slow_down names
    expect 1 sweepdiff compare "${counting[@]}" --max-iterations 4
    json '[.points[] | [.marker, .run_type]]' '[["work","instructions"]]'
    same "$(uniq "$EVENTS" | xargs)" 'all ^work$'
}

@test "counts that only their place tells apart must not differ in number" {
    counted_project
    printf 'a 9000\na 1000\n' >names
    commit "Start"
    git checkout -qb slower
    echo 'a 5000' >names
    commit "Remove the first, and slow down the second"
    expect 2 sweepdiff compare "${counting[@]}" --iterations 1
    stderr_has "only their order tells them apart"
}

@test "a comparison is not brief where its regression might yet pass" {
    make_project
    local options=(--no-trace --no-explain) why
    options+=(--run 'echo BenchmarkWork 1 5 ns/op; true')
    # A replay shows that the rule is the same.
    expect 0 sweepdiff compare "${options[@]}"
    expect 0 sweepdiff compare "${options[@]}" --max-time brief
    neither_has "runs are cached"
    for why in --accept=20% "-- --splits 2 --group 1"; do
        # shellcheck disable=SC2086 # several words
        expect 0 sweepdiff compare "${options[@]}" $why
        # shellcheck disable=SC2086
        expect 0 sweepdiff compare "${options[@]}" --max-time brief $why
        stderr_has "runs are cached"
    done
}

@test "a missing untracked folder suggests --overlay, and a missing program does not" {
    make_project
    mkdir "my data" out
    echo 'BenchmarkWork 1 5 ns/op' >"my data/a"
    cp /bin/true out/program
    expect 2 sweepdiff compare --run 'cat "my data/a"'
    stderr_has "--overlay 'my data'"
    expect 0 sweepdiff compare --run 'cat "my data/a"' --overlay "my data"
    expect 2 sweepdiff compare --run out/program
    neither_has --overlay
}

@test "a wait names the holder of the lock, once" {
    make_project
    expect 1 sweepdiff compare --iterations 1
    local locks=("$SWEEPDIFF_HOME"/locks/*.lock) holder waiter
    mkfifo ../release
    flock "${locks[0]}" sh -c 'touch ../held; cat ../release' 3>&- &
    holder=$!
    until [[ -e ../held ]]; do kill -0 $holder && sleep 0.01; done
    sweepdiff compare --run 'echo BenchmarkWork 1 5 ns/op' 2>../waiting 3>&- &
    waiter=$!
    until grep -qs "waiting for" ../waiting; do kill -0 $waiter && sleep 0.01; done
    echo >../release
    wait $waiter
    same "$(grep "waiting for" ../waiting)" \
        "note: waiting for this machine, which process $holder (flock, in $(pwd -P)) is using"
}

@test "a shallow clone is told the smallest fetch" {
    make_project
    git tag v1 main
    commit "Third" && commit "Fourth"
    git clone -q --depth=2 "file://$PWD" ../clone
    cd ../clone
    expect 2 sweepdiff compare --baseline HEAD~2^
    stderr_has "'git fetch --deepen=2'"
    expect 2 sweepdiff compare --baseline v1
    stderr_has "'git fetch --depth=1 origin tag v1'"
    git fetch -q --deepen=2
    expect 1 sweepdiff compare --baseline HEAD~2^
}
