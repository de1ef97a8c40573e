#!/usr/bin/env bats
# The causes of a regression in programs on the host, by the real profilers.
# The benchmarks print a time of their own choosing, so that a busy machine changes no verdict.

load ../support/helpers
load ../support/causes

setup() {
    isolate
    unset SWEEPDIFF_NO_PROFILE
    git init -q
}

@test "an inlined function is named with its changed line, though every line has moved" {
    need_sampling
    c_program
    slow_down lib/work.c
    explain "$C_BUILD" ./work --out-dir ../out
    first_cause_is stir lib/work.c
    json '.causes[0] | [.changed, .share_pct > 50, .source]' "[true,true,\"$C_PLANT\"]"
    grep -qF "stir at lib/work.c:$(planted_line lib/work.c) (changed)" ../out/regression_report.md
    grep -qE '^work time.*;main;stirs;stir [0-9]+$' ../out/regression_report.current.folded
    grep -qE ';main;shakes [0-9]+$' ../out/regression_report.baseline.folded

    local first=$output runs
    runs=$(wc -l <../runs)
    rm -rf "$SWEEPDIFF_HOME/worktrees"
    explain "$C_BUILD" ./work
    json .causes "$(jq -c .causes <<<"$first")"
    rm -r "$SWEEPDIFF_HOME/store/v1/explanations"
    explain "$C_BUILD" ./work
    json .causes '[]'
    same "$(wc -l <../runs)" "$runs"
    [[ ! -e $SWEEPDIFF_HOME/worktrees ]]
    expect 0 sweepdiff cache verify
}

@test "time in the C library goes to the line that called it, though the harness's filter fails" {
    need_sampling
    c_program
    sed -i 's|^    /\* library \*/|    memset(room, (int)x, sizeof room); /* planted */|' lib/work.c
    commit_slower
    METRIC=real_time explain "$C_BUILD" "./work; if $IS_PROFILED && [[ -v BENCHMARK_FILTER ]]; then exit 3; fi"
    first_cause_is shakes lib/work.c
    json '.causes[0].within != null' true
}

@test "without debug information the function is named, with how to get its line" {
    need_sampling
    c_program
    slow_down lib/work.c
    explain "${C_BUILD/-g/}" ./work --out-dir ../out
    json '.causes[0] | [.function, .file, .line]' '["stirs",null,null]'
    grep -q "for lines, build with debug information" ../out/regression_report.md
}

@test "--no-explain and --iterations make no more runs, and a failure is only a note" {
    c_program
    slow_down lib/work.c
    explain "$C_BUILD" ./work --iterations 1
    json .causes '[]'
    same "$(wc -l <../runs)" 2
    rm ../runs
    explain "$C_BUILD" ./work --no-explain --refresh
    json '[.causes, .sweeps.measured]' "[[],$(wc -l <../runs)]"
    local failing="./work; if $IS_PROFILED; then exit 3; fi"
    explain "$C_BUILD" "$failing"
    json '[.verdict, .causes]' '["regression",[]]'
    stdout_has "the verdict stands, but profiling failed"
    expect 1 sweepdiff bisect --good base --build "$C_BUILD" --run "$(reporting "$failing")" \
        --metric 'time (ms)' --no-trace --json --refresh
    json '[.culprits[].causes]' '[[]]'
    stdout_has "the verdict stands, but profiling failed"

    # A profile says nothing of a score, or of a device's time.
    local metric
    for metric in errors gpu_time; do
        expect 1 sweepdiff compare --baseline base --build "$C_BUILD" --no-trace --metric "$metric" \
            --run "$(METRIC=$metric reporting "$failing")"
        neither_has profiling
    done
}

@test "a new sleep is not laid on the edited function that fills a harness's fixed time" {
    need_sampling
    cat >work.c <<'END'
#include <time.h>
#include <unistd.h>
enum { ROUNDS = 9000000, NAP = 0 };
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
__attribute__((noinline)) unsigned stir(unsigned x)
{
    for (int i = 0; i < ROUNDS; i++) x = x * x + 1;
    return x;
}
int main(int count, char **words)
{
    unsigned x = count;
    for (double end = now() + 0.2; now() < end;)
        if (x = stir(x), NAP) usleep(NAP);
    return x == 7 && !words;
}
END
    commit_base
    sed -i 's/NAP = 0/NAP = 30000/; s/x \* x + 1/1 + x * x/' work.c
    commit_slower
    explain 'cc -O2 -g work.c -o work' ./work --out-dir ../out
    json .causes '[]'
    grep -q 'spends more time waiting' ../out/regression_report.md
    grep -q 'main;stir ' ../out/*.current.folded
}

@test "of a harness that fills a fixed time, just the slower benchmark is profiled" {
    need_sampling
    cat >bench.cc <<'END'
#include <benchmark/benchmark.h>
namespace shapes {
template <typename T> struct Grid {
    static T fill(T x) {
        for (int i = 0; i < 500; i++) x = x * x + 1;
        /* here */
        return x;
    }
};
}
static void BM_fill(benchmark::State &state) {
    unsigned x = 1;
    for (auto _ : state) {
        for (int i = 0; i < 500; i++) x = x * x + 3;
        benchmark::DoNotOptimize(x = shapes::Grid<unsigned>::fill(x));
    }
}
static void BM_other(benchmark::State &state) { for (auto _ : state) benchmark::ClobberMemory(); }
BENCHMARK(BM_fill);
BENCHMARK(BM_other);
BENCHMARK_MAIN();
END
    commit_base
    plant bench.cc 'for (int i = 0; i < 1000; i++) x = x * x + 5;'
    METRIC=real_time MARKER=BM_fill explain 'c++ -O2 -g bench.cc -o bench -lbenchmark -pthread' \
        "./bench --benchmark_min_time=0.04 >$PWD/../ran" --out-dir ../out
    first_cause_is 'shapes::Grid<unsigned int>::fill' bench.cc
    run ! grep -q BM_other ../out/*.folded ../ran
}

@test "Rust's names are demangled" {
    need_sampling
    RUSTUP_HOME=$(getent passwd "$UID" | cut -d: -f6)/.rustup
    export RUSTUP_HOME
    cat >work.rs <<'END'
mod shapes {
    pub fn fill(mut x: u32) -> u32 {
        for _ in 0..500 { x = x.wrapping_mul(x) + 1; }
        /* here */
        x
    }
}
fn main() {
    let mut x = std::env::args().count() as u32;
    for _ in 0..20000 {
        for _ in 0..500 { x = x.wrapping_mul(x) + 3; }
        x = shapes::fill(x);
    }
    println!("{x}");
}
END
    commit_base
    plant work.rs 'for _ in 0..1000 { x = x.wrapping_mul(x) + 5; }'
    explain 'rustc -O -g work.rs' ./work
    first_cause_is work::shapes::fill work.rs
}

@test "'go test' is profiled, though it strips and deletes its binary, with the user's flags" {
    need_sampling
    printf 'module example.invalid/work\n\ngo 1.19\n' >go.mod
    cat >work_test.go <<'END'
//go:build extra

package work

import "testing"

var Sink uint32

func fill(x uint32) uint32 {
	for i := 0; i < 500; i++ { x = x*x + 1 }
	/* here */
	return x
}

func BenchmarkFill(b *testing.B) {
	for n := 0; n < b.N; n++ {
		x := Sink
		for i := 0; i < 500; i++ { x = x*x + 3 }
		Sink = fill(x)
	}
}
END
    commit_base
    plant work_test.go 'for i := 0; i < 1000; i++ { x = x*x + 5 }'
    export GOENV=$BATS_TEST_TMPDIR/go.env
    unset GOFLAGS
    go env -w GOFLAGS=-tags=extra
    MARKER=BenchmarkFill explain true \
        "if $IS_PROFILED; then go test -vet=off -bench . -benchtime 0.15s; else head -c 50M /dev/zero | md5sum; fi"
    first_cause_is example.invalid/work.fill work_test.go
}

@test "Python is profiled from inside, with its own path and sitecustomize, or a note says why not" {
    mkdir site
    echo 'import builtins; builtins.ROUNDS = 500' >site/sitecustomize.py
    cat >work.py <<'END'
class Grid:
    def fill(self, x):
        for i in range(500): x = (x * x + 1) % 9973
        # here
        return x

x = 1
for _ in range(ROUNDS):
    for i in range(500): x = (x * x + 3) % 9973
    x = Grid().fill(x)
END
    commit_base
    plant work.py 'x = sum([(x * i + 5) % 9973 for i in range(2000)]) % 9973'
    explain true 'PYTHONPATH="site" /usr/bin/python3 -B work.py'
    json '.causes[0] | [.function, .file, .line]' '["Grid.fill","work.py",6]'

    need_sampling
    explain true "sh -c 'PYTHONPATH=site /usr/bin/python3 -B work.py'"
    json .causes '[]'
    stdout_has "the time is spent in Python or Node.js" "must keep the old value"
}

@test "a side that is still in Python gets the profiler of the one that is in C" {
    need_sampling
    echo '/usr/bin/python3 -B work.py' >run
    echo 'for i in range(500000): pass' >work.py
    c_program
    echo ./work >run
    commit_slower
    explain "$C_BUILD" 'sh run' --out-dir ../out
    grep -q ';main;shakes ' ../out/*.current.folded
    grep -q 'PyEval' ../out/*.baseline.folded
}

@test "Node.js is profiled by V8, whatever options the command gives it" {
    cat >work.js <<'END'
function fill(x) {
  for (let i = 0; i < 5000; i++) x = Math.imul(x, x) + 1 >> 0;
  /* here */
  return x;
}
function stir(x) {
  for (let i = 0; i < 5000; i++) x = Math.imul(x, x) + 3 >> 0;
  return x;
}
let x = 1;
for (let n = 0; n < 2500; n++) x = fill(stir(x));
console.log(x);
END
    commit_base
    plant work.js 'for (let i = 0; i < 10000; i++) x = Math.imul(x, x) + 5 >> 0;'
    explain true 'NODE_OPTIONS=--max-old-space-size=200 node work.js'
    json '.causes[0] | [.function, .file]' '["fill","work.js"]'
}

@test "bisect and history name the cause with its commit" {
    need_sampling
    c_program
    slow_down lib/work.c
    echo more >notes && commit "Add notes"
    expect 1 sweepdiff bisect --good base --build "$C_BUILD" --run "$(reporting ./work)" \
        --metric 'time (ms)' --json
    json '.culprits[0].causes[0] | [.function, .line]' "[\"stir\",$(planted_line lib/work.c)]"
    expect 1 sweepdiff history --range base..slow --build "$C_BUILD" --run "$(reporting ./work)" \
        --metric 'time (ms)' --json --refresh
    json '.changes[0].causes[0].function' stir
}

@test "counted instructions name a slowdown of 2% exactly, whatever was renamed or moved" {
    [[ -d $BUILD_DIR/icount ]] || skip "sweepdiff-icount was not built"
    c_program 3000
    sed -i 's/shakes/rattles/' lib/work.c
    # The inlined function goes to a header of its own.
    sed -n '/^static inline/,/^}/p' lib/work.c >lib/stir.h
    sed -i '/^static inline/,/^}/c#include "stir.h"' lib/work.c
    plant lib/stir.h 'for (int i = 0; i < 20; i++) x = x * x + 5;'
    expect 1 sweepdiff compare --baseline base --build "${C_BUILD/-O2/}" --run ./work --time --json \
        --meter instructions --threshold 0.3%
    first_cause_is stir lib/stir.h
    json '[(.causes | length), .causes[0].share_pct > 95]' '[1,true]'
}

@test "a loop that runs longer is named with the changed line that bounds it" {
    [[ -d $BUILD_DIR/icount ]] || skip "sweepdiff-icount was not built"
    c_program 10000
    sed -i 's/^    for (int i = 0; i < 500\(.*+ 3;\)/    int rounds = 500;\n    for (int i = 0; i < rounds\1/' lib/work.c
    commit "Name the bound" bound
    sed -i 's/rounds = 500;/rounds = 900; \/* planted *\//' lib/work.c
    commit_slower
    expect 1 sweepdiff compare --baseline bound --build "$C_BUILD" --run ./work --time --no-trace \
        --meter instructions
    stdout_has "shakes at lib/work.c:$(($(planted_line lib/work.c) + 1)) (not changed)" \
        "near the changed line in shakes at lib/work.c:$(planted_line lib/work.c): int rounds = 900;"
}

@test "sampling after counting is given up when the time is over, and the counted cause stays" {
    [[ -d $BUILD_DIR/icount ]] || skip "sweepdiff-icount was not built"
    c_program 10000
    slow_down lib/work.c
    expect 1 sweepdiff compare --baseline base --build "${C_BUILD/-g/}" --time --no-trace --meter instructions \
        --run "./work; if $IS_PROFILED && [[ ! -v VALGRIND_LIB ]]; then sleep 200; : >$PWD/../woke; fi"
    stdout_has "by counting instructions" stirs
    [[ ! -e ../woke ]]
}

@test "counts of several benchmarks without debug information ask for it" {
    [[ -d $BUILD_DIR/icount ]] || skip "sweepdiff-icount was not built"
    cat >timings.cc <<'END'
#include <benchmark/benchmark.h>
[[gnu::noinline]] void work() { for (int i = 0; i < 1000; i++) benchmark::DoNotOptimize(i); }
void one(benchmark::State &state) { for (auto _ : state) work(); }
void other(benchmark::State &state) { for (auto _ : state) work(); }
BENCHMARK(one);
BENCHMARK(other);
BENCHMARK_MAIN();
END
    commit Start base
    sed -i s/1000/1030/ timings.cc
    commit_slower
    expect 1 sweepdiff compare --baseline base --build 'c++ -O1 timings.cc -lbenchmark -o timings' --no-trace \
        --run './timings --benchmark_min_time=0.02 --benchmark_format=json' --meter instructions --threshold 1%
    stdout_has "no function stands out" "which takes debug information (-g)"
}
