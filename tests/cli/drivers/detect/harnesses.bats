#!/usr/bin/env bats
# A verdict with no test defined, on a real project of each kind but Catch2, which takes half a
# minute to compile. The benchmarks state their times, so that a busy machine changes nothing.

load ../../support/detect

setup() {
    new_repository
    without_sanitizers
}

@test "a Go module" {
    export GOCACHE=$BATS_FILE_TMPDIR/go
    printf 'module example.invalid/m\n\ngo 1.19\n' >go.mod
    cat >m_test.go <<'END'
package m

import ("os"; "testing")

func spin(b *testing.B, name string, work int) {
	log, _ := os.OpenFile(os.Getenv("EVENTS"), os.O_APPEND|os.O_WRONLY, 0)
	log.WriteString(name + "\n")
	noise, _ := log.Seek(0, 2)
	b.ReportMetric(float64(work*100+int(noise)), "ns/op")
}

func BenchmarkAll(b *testing.B) {
	b.Run("idle", func(b *testing.B) { spin(b, "idle", 10) })
	b.Run("slow (a+b)-4", func(b *testing.B) { spin(b, "slow", 1000) })
}
END
    slow_down m_test.go
    catches_and_filters --metric ns/op -- -benchtime=200x
    expect 1 sweepdiff compare --iterations 1 --metric ns/op --threshold 300% --ignore 'marker=*idle*' --json \
        --run "go test -vet=off -ldflags='-s=false -w=false' -json -bench=. -benchtime=200x"
    json '[.points[] | select(.status == "regression").marker[:23]]' '["BenchmarkAll/slow_(a+b)"]'
}

@test "a Cargo workspace" {
    mkdir -p part/src
    printf '[workspace]\nmembers = ["part"]\n' >Cargo.toml
    printf '[package]\nname = "part"\nversion = "0.1.0"\nedition = "2021"\n' >part/Cargo.toml
    cat >part/src/lib.rs <<'END'
#![feature(test)]
extern crate test;
use std::io::Write;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

// Gives a number that differs from run to run.
fn log(name: &str) -> i64 {
    let path = std::env::var("EVENTS").unwrap();
    let mut file = std::fs::OpenOptions::new().append(true).open(path).unwrap();
    writeln!(file, "{}", name).unwrap();
    file.metadata().unwrap().len() as i64
}

// On a busy machine libtest would sample for seconds, so its clock is one that the benchmark moves.
static NANOSECONDS: AtomicI64 = AtomicI64::new(0);

#[no_mangle]
extern "C" fn clock_gettime(_: i32, time: &mut [i64; 2]) -> i32 {
    let now = NANOSECONDS.load(Relaxed);
    *time = [now / 1_000_000_000, now % 1_000_000_000];
    0
}

#[bench]
fn idle(_: &mut test::Bencher) { log("idle"); }

#[bench]
fn slow(b: &mut test::Bencher) {
    assert!(!cfg!(debug_assertions));
    let noise = log("slow");
    b.iter(|| NANOSECONDS.fetch_add(1000 * 100 + noise, Relaxed));
}
END
    slow_down part/src/lib.rs
    # Where rustup provides cargo, its toolchains are in the real home folder.
    RUSTUP_HOME=$(getent passwd "$UID" | cut -d: -f6)/.rustup catches_and_filters
}

@test "a CMake project whose Google Benchmark is behind an option, and prints" {
    cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(p CXX)
option(P_BUILD_BENCHMARKS "" OFF)
option(P_DISABLE_BENCHMARKS "" OFF)
if(P_BUILD_BENCHMARKS AND NOT P_DISABLE_BENCHMARKS)
  add_executable(timings timings.cc)
  target_link_libraries(timings benchmark)
endif()
END
    cat >timings.cc <<'END'
#include <benchmark/benchmark.h>
#include <stdio.h>
#ifndef __OPTIMIZE__
#error not optimised
#endif
template <int work> void spin(benchmark::State &state, const char *name) {
    FILE *log = fopen(getenv("EVENTS"), "a");
    fprintf(log, "%s\n", name);
    const long noise = ftell(log);
    fclose(log);
    puts("{ chatter");
    for (auto _ : state) state.SetIterationTime(work * 1e-6 + noise * 1e-9);
}
int main(int argc, char **argv) {
    benchmark::RegisterBenchmark("idle", spin<10>, "idle")->Iterations(50)->UseManualTime();
    benchmark::RegisterBenchmark("slow<a[1]>(b)", spin<1000>, "slow")->Iterations(50)->UseManualTime();
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
END
    slow_down timings.cc
    catches_and_filters --metric real_time
    expect 0 sweepdiff init --detect
    expect 1 sweepdiff compare --iterations 1 --metric real_time --no-explain \
        --build 'c++ -O1 timings.cc -lbenchmark -o timings'
    expect 2 sweepdiff compare --iterations 1 --build true
    stderr_has "program: none with benchmarks was built"
}

@test "a Python package in src, whose checkout is installed too" {
    mkdir -p src/package benchmarks
    echo 'COST = 1000' >src/package/__init__.py
    printf '[pytest]\ntestpaths = tests\naddopts = --benchmark-skip\n' >pytest.ini
    cat >benchmarks/bench_work.py <<'END'
import os, package, pytest, time

extra = []

def log(name):
    with open(os.environ["EVENTS"], "a") as events:
        print(name, file=events)

def test_idle(benchmark):
    log("idle")
    benchmark.pedantic(int, rounds=5)

@pytest.mark.benchmark(timer=lambda: time.perf_counter() + sum(extra))
@pytest.mark.parametrize("text", ["a b's"])
def test_slow(benchmark, text):
    log("slow")
    benchmark.pedantic(extra.append, [package.COST], rounds=5)
END
    # Describing the processor and loading other plug-ins would take most of a run.
    echo 'def pytest_benchmark_generate_machine_info(): return {}' >benchmarks/conftest.py
    export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTEST_PLUGINS=pytest_benchmark.plugin
    slow_down src/package/__init__.py
    local site
    site=$(/usr/bin/python3 -m site --user-site) && mkdir -p "$site"
    echo "$PWD/src" >"$site/editable.pth"
    catches_and_filters
}

@test "a Node workspace gets the checkout's packages, and its own code" {
    mkdir -p packages/core node_modules/helper
    echo node_modules >.gitignore
    echo '{"name": "p", "workspaces": ["packages/*"], "dependencies": {"helper": "1"},
        "scripts": {"bench": "node bench.js"}}' >package.json
    echo '{"name": "helper", "version": "1.0.0"}' >node_modules/helper/package.json
    echo 'module.exports = 900000' >node_modules/helper/index.js
    echo '{"name": "core", "version": "1.0.0"}' >packages/core/package.json
    echo 'module.exports = 1000' >packages/core/index.js
    ln -s ../packages/core node_modules/core
    echo 'console.log("work x", require("helper") / require("core"), "ops/sec ±0.50% (90 runs sampled)")' >bench.js
    slow_down packages/core/index.js
    local before
    before=$(fingerprint node_modules)
    npm_config_offline=true npm_config_update_notifier=false expect 1 sweepdiff compare --iterations 1
    stdout_has "work"
    same "$(fingerprint node_modules)" "$before"
}
