#!/usr/bin/env bats
# Each result format, through the real binary.

load ../support/helpers

setup() {
    isolate
}

# gbench FILE RUN...: a Google Benchmark document. Each run is the inside of an object.
gbench() {
    local runs
    runs=$(printf '{%s},\n' "${@:2}")
    printf '{\n"context": {},\n"benchmarks": [\n%s\n]\n}\n' "${runs%,}" >"$1"
}

# go_run FILE LINE...: the output of a Go run that passes.
go_run() {
    printf '%s\n' 'goos: linux' 'pkg: example/p' "${@:2}" PASS >"$1"
}

@test "units are converted, and those that cannot be are an error" {
    gbench old '"name": "a", "real_time": 990, "time_unit": "ns"'
    gbench new '"name": "a", "real_time": 1.1, "time_unit": "us"'
    expect 1 sweepdiff diff old new --json
    json '.points[0] | [.run_type, .unit, .current, .delta_pct]' '["real_time","ns",1100,11.11]'

    printf 'name,cost\na,990 ns\n' >old
    printf 'name,cost\na,1.1 MB\n' >new
    expect 2 sweepdiff diff old new --metric cost
    stderr_has "'ns' in 'old'" "'B' in 'new'" "cannot be converted"

    printf 'a 990 ns\nb 1 ns\n' >old
    printf 'a 1.1 MB\nb 1 ns\n' >new
    expect 2 sweepdiff diff old new --parse '(\w+) (\S+) (\S+)'
    stderr_has "cannot compare 'a'" "cannot be converted"
}

@test "allocations that start at zero are unchanged or a regression" {
    go_run old 'BenchmarkA-2 10 5 ns/op 0 allocs/op' 'BenchmarkB-2 10 5 ns/op 0 allocs/op'
    go_run new 'BenchmarkA-2 10 5 ns/op 0 allocs/op' 'BenchmarkB-2 10 5 ns/op 3 allocs/op'
    expect 1 sweepdiff diff old new --json
    json '[.counts.compared, .counts.regressions]' '[4,1]'
    json '.points[0] | [.marker, .run_type, .delta_pct]' '["BenchmarkB-2","allocs/op",null]'
    expect 1 sweepdiff diff old new
    stdout_has "+3"
}

@test "a NaN is reported as invalid, and the rest of its file is compared" {
    gbench old '"name": "a", "real_time": Infinity, "cpu_time": 5'
    gbench new '"name": "a", "real_time": NaN, "cpu_time": 9, "ratio": -Infinity'
    expect 1 sweepdiff diff old new --json
    json '[.points[] | [.run_type, .status]] | sort' '[["cpu_time","regression"],["real_time","invalid"]]'
}

@test "a benchmark that newly fails gives exit 1 and no improvement" {
    gbench old '"name": "a", "real_time": 100'
    gbench new '"name": "a", "error_occurred": true, "error_message": "no card", "real_time": 0'
    expect 1 sweepdiff diff old new --metric real_time --json
    json '[.counts.failed, .counts.improvements]' '[1,0]'
    stderr_has "no card"

    echo '{"results": [{"command": "x", "median": 1, "exit_codes": [0]}]}' >old
    echo '{"results": [{"command": "x", "median": 0.001, "exit_codes": [1]}]}' >new
    expect 1 sweepdiff diff old new --json
    json '[.counts.failed, .counts.improvements]' '[1,0]'
}

@test "repetitions in JSON and aggregates in CSV are the same one point" {
    gbench old '"name": "a", "real_time": 10' '"name": "a", "real_time": 90' '"name": "a", "real_time": 20'
    printf '%s\n' name,iterations,real_time,cpu_time,time_unit a_mean,3,20,,ns a_median,3,30,,ns \
        a_stddev,3,1,,ns a_cv,3,5,,ns a_BigO,,1,,N a_RMS,,1,, >new
    expect 1 sweepdiff diff old new --json
    json '[.counts.compared, .counts.new, .counts.missing, .points[0].delta_pct]' '[1,0,0,50]'
}

@test "one Go name in two packages is two points" {
    go_run old 'BenchmarkX-2 1 10 ns/op' 'pkg: example/q' 'BenchmarkX-2 1 500 ns/op'
    go_run new 'BenchmarkX-2 1 20 ns/op' 'pkg: example/q' 'BenchmarkX-2 1 500 ns/op'
    expect 1 sweepdiff diff old new --json
    json '[.counts.compared, .points[].test_module]' '[2,"example/p"]'
}

@test "a sweep key on two lines gives their median and a warning" {
    printf 'n,marker,mean(X)\n8,M,100\n' >old
    printf 'n,marker,mean(X)\n8,M,100\n4,M,1\n8.0,M,140\n' >new
    expect 1 sweepdiff diff old new
    stdout_has "+20.00%"
    stderr_has "new: lines 2 and 4"
}

@test "less time is an improvement, and a lower rate a regression" {
    go_run old 'BenchmarkA-2 1 100 ns/op 1000 ops/s'
    go_run new 'BenchmarkA-2 1 80 ns/op 800 ops/s'
    expect 1 sweepdiff diff old new --json
    json '[.points[] | [.run_type, .status]] | sort' '[["ns/op","improvement"],["ops/s","regression"]]'
}

@test "a renamed benchmark is missing and new until an alias joins it" {
    gbench old '"name": "same", "real_time": 1' '"name": "BM_old/8", "real_time": 10'
    gbench new '"name": "same", "real_time": 1' '"name": "BM_new/8", "real_time": 20'
    expect 0 sweepdiff diff old new --json
    json '[.counts.compared, .counts.new, .counts.missing]' '[1,1,1]'
    expect 1 sweepdiff diff old new --alias BM_old=BM_new --json
    json '[.counts.compared, .points[0].marker]' '[2,"BM_new/8"]'
}

@test "a gained column still matches, with a note" {
    printf 'n,marker,mean(X)\n8,M,100\n' >old
    printf 'n,mode,marker,mean(X)\n8,fast,M,150\n' >new
    expect 1 sweepdiff diff old new
    stderr_has "only the current side has the column 'mode'"
}

@test "pytest-benchmark is compared by its median" {
    local document='{"machine_info": {}, "benchmarks": [{"fullname": "a.py::t", "stats": {"median": %s, "mean": 9}}]}\n'
    # shellcheck disable=SC2059 # the format is the fixture
    printf "$document" 1e-3 >old && printf "$document" 1.5e-3 >new
    expect 1 sweepdiff diff old new --json
    json '.points[] | [.test_module, .marker, .run_type, .delta_pct]' '["a.py","t","median",50]'
}

@test "a plain CSV is compared in the directions given" {
    printf 'name,size,time (ms),stddev,hit_rate\nsort,1024,1.52,0.03,0.91\n' >old.csv
    printf 'name,size,time (us),stddev,hit_rate\nsort,1024,1520,0.07,0.5\n' >new.csv
    expect 1 sweepdiff diff old.csv new.csv --metric time --metric hit_rate:higher --json
    json '[.counts.compared, .points[].run_type, .points[].configuration]' '[2,"hit_rate",{"size":"1024"}]'
    expect 2 sweepdiff diff old.csv new.csv
    stderr_has "--metric"
}

@test "free text on stderr is read between progress lines" {
    git init -q .
    cat >bench <<'EOF'
printf '10%%\r90%%\r\033[1msort\033[0m: %s ms\n' "$(cat cost)" >&2
EOF
    echo 10 >cost && commit fast old
    echo 15 >cost && commit slow
    expect 1 sweepdiff compare --baseline old --run 'sh bench' --iterations 1 --json \
        --parse '^(?<name>\S+): (?<value>\S+) (?<unit>\S+)$'
    json '.points[] | [.marker, .run_type, .delta_pct]' '["sort","time",50]'
}

@test "a cut-off document and a failed Go run give no verdict" {
    gbench whole '"name": "a", "real_time": 1' '"name": "b", "real_time": 1'
    head -n 4 whole >part
    expect 2 sweepdiff diff whole part
    stderr_has "'part'" "cut off"

    go_run whole 'BenchmarkA-2 1 1 ns/op' 'BenchmarkB-2 1 1 ns/op'
    head -n 3 whole >part
    expect 2 sweepdiff diff whole part
    stderr_has "cut off"
    echo 'panic: boom' >>part
    expect 2 sweepdiff diff whole part
    stderr_has "line 4" "panic: boom"
}

@test "reports whose numbers mean different things are refused by name" {
    printf 'speed_of_light,marker,mean(L1_TO_L1)\nFalse,M,100\n' | tee m.post.csv >m.csv
    expect 2 sweepdiff diff m.csv m.post.csv
    stderr_has "a raw report with a .post.csv"
    expect 0 sweepdiff diff m.post.csv m.post.csv

    sed s/False/True/ m.csv >light.csv
    expect 2 sweepdiff diff m.csv light.csv
    stderr_has "speed-of-light"

    printf 'speed_of_light,marker,L1_TO_L1_fpu_utilization_pct\nFalse,M,40\n' >counters.csv
    expect 2 sweepdiff diff m.csv counters.csv
    stderr_has "a counter report, not a timing report"
}

@test "a side may be a pipe, a glob or a folder" {
    mkdir -p runs/1/m
    printf 'marker,mean(X)\nM,100\n' >runs/1/m/m.csv
    ln -s 1 runs/latest
    printf 'marker,mean(X)\nM,%s\n' 110 >new_1.csv
    printf 'marker,mean(X)\nM,%s\n' 130 >new_2.csv
    expect 1 sweepdiff diff runs 'new_*.csv' --json
    json '.points[0] | [.test_module, .baseline_runs, .current_runs]' '["m",[100],[110,130]]'
    expect 1 sweepdiff diff <(cat new_1.csv) <(cat new_2.csv) --json
    json '.points[0].delta_pct' 18.18
}

@test "a slowdown in a real Google Benchmark program is caught" {
    git init -q .
    cat >bench.cc <<'EOF'
#include <benchmark/benchmark.h>
#include "cost.h"

static void BM_copy(benchmark::State &state)
{
    for (auto _ : state)
        state.SetIterationTime(COST * 1e-6 * state.range(0));
    state.counters["hits"] = 7;
}
BENCHMARK(BM_copy)->Arg(1)->Arg(8)->UseManualTime()->Iterations(4)->Repetitions(3);

static void BM_open(benchmark::State &state)
{
    if (COST > 2)
        state.SkipWithError("no card");
    for (auto _ : state)
        state.SetIterationTime(1e-6);
}
BENCHMARK(BM_open)->UseManualTime()->Iterations(4);
BENCHMARK_MAIN();
EOF
    echo '#define COST 2' >cost.h && commit fast old
    echo '#define COST 3' >cost.h && commit slow
    local format
    for format in json csv console; do
        expect 1 sweepdiff compare --baseline old --iterations 1 --metric real_time --json \
            --build 'c++ bench.cc -o bench -lbenchmark -pthread' \
            --run "echo starting; ./bench --benchmark_format=$format"
        json '[.counts.regressions, .counts.failed, .counts.new, .counts.missing]' '[2,1,0,0]'
        json '[.points[] | select(.status == "regression") | .current] | sort' '[3000,24000]'
    done
}

@test "real hyperfine is compared, and a command that newly fails is caught" {
    git init -q .
    echo 'exit 0' >tool.sh && commit works old
    echo 'exit 3' >tool.sh && commit breaks
    # shellcheck disable=SC2016 # the run's own shell expands it
    expect 1 sweepdiff compare --baseline old --iterations 1 --threshold 100000000% --json \
        --build 'cp tool.sh tool' \
        --run 'hyperfine -N -i -r 2 --export-json "$SWEEPDIFF_OUT" "sh tool" "sleep 0.01"'
    json '[.counts.failed, .counts.regressions, .counts.new, .counts.missing]' '[1,0,0,0]'
    json '.points[] | select(.status == "failed") | [.marker, .run_type, .unit]' '["sh tool","median","ns"]'
}

@test "files from real projects give their known answers" {
    need_shared_data
    cd "$SHARED_DATA/formats"
    expect 0 sweepdiff diff go/old.txt go/new.txt --json
    json '[.counts.compared, .points[].delta_pct]' '[2,-17.2]'

    local case
    for case in go/go_fiber_duplicate_names_output.txt:16 go/go_fiber_output.txt:18 go/go_output.txt:8 \
        google-benchmark/generated_{aggregates_only,reps_counters_errors}.{json,csv}:16 \
        google-benchmark/test2_run.json:20 google-benchmark/test3_run1.json:8 hyperfine/two.json:2 \
        pytest-benchmark/pytest_several_units.json:4 pytest-benchmark/storage_0001.json:1; do
        expect 0 sweepdiff diff "${case%:*}" "${case%:*}" --json
        json .counts.compared "${case#*:}"
    done
    for case in llk-counter-dump/*; do
        expect 2 sweepdiff diff "$case" "$case"
        stderr_has "hardware counters"
    done
}

# two_versions: commits the folder with a cost of 100, tagged old, and then of 150.
two_versions() {
    git init -q .
    echo 100 >cost && commit fast old
    echo 150 >cost && commit slow
}

# Its first run on each side is slow, which calls for confirming runs.
bench_with_a_ratio() {
    cat >bench <<'EOF'
echo name,ratio,time_ms
[ -n "$SWEEPDIFF_ONLY" ] || echo a,0.25,100
cost=$(cat cost)
[ -e warm ] || cost=160
touch warm
echo "a,0.5,$cost"
EOF
}

@test "a confirming run of one row keeps the columns of a full run" {
    bench_with_a_ratio
    two_versions
    expect 1 sweepdiff compare --baseline old --run 'sh bench' --metric time_ms --json
    json '.points[] | [.configuration, .delta_pct]' '[{"ratio":"0.5"},50]'
}

@test "a confirming run that adds no sample to its point is an error" {
    bench_with_a_ratio
    cat >narrowed <<'EOF'
if [ -n "$SWEEPDIFF_ONLY" ]; then sh bench | cut -d, -f1,3; else sh bench; fi
EOF
    two_versions
    expect 2 sweepdiff compare --baseline old --run 'sh narrowed' --metric time_ms
    stderr_has "a confirming run" "incomplete"
}

@test "a count that changes with the code is named, also from the cache" {
    cat >bench <<'EOF'
printf 'name,time_ms,comparisons\nsort,%s,%s0\nsum,5,7\n' "$(cat cost)" "$(cat cost)"
EOF
    two_versions
    for _ in measured cached; do
        expect 2 sweepdiff compare --baseline old --run 'sh bench' --metric time_ms
        stderr_has "from '1000' to '1500'" "comparisons:ignore"
    done
    expect 1 sweepdiff compare --baseline old --run 'sh bench' --metric time_ms,comparisons:ignore
}

@test "a count that changes from run to run is named" {
    cat >bench <<'EOF'
echo >>runs
printf 'name,time_ms,retries\nsort,5,%s\n' "$(wc -l <runs)"
EOF
    two_versions
    expect 2 sweepdiff compare --baseline old --run 'sh bench' --metric time_ms
    stderr_has "do not hold the same points" "retries:ignore"
}
