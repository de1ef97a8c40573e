#!/usr/bin/env bats
# Harnesses' folders and real programs, and what a reader's choices do to a verdict.

load ../support/helpers

setup() {
    isolate
}

# criterion FOLDER ID NANOSECONDS: one baseline of one benchmark.
criterion() {
    mkdir -p "$1"
    printf '{"full_id": "%s", "throughput": {"Bytes": 8}}' "$2" >"$1/benchmark.json"
    printf '{"mean": {"point_estimate": %s}, "slope": null}' "$3" >"$1/estimates.json"
}

# two_versions: commits the folder with a cost of 100, tagged old, and then of 150.
two_versions() {
    git init -q .
    echo 100 >cost && commit fast old
    echo 150 >cost && commit slow
}

@test "criterion's folder is one run, of each benchmark's last result" {
    criterion old/g/a/new g/a 100 && criterion old/g/b/new g/b 5
    criterion new/g/a/new g/a 125 && criterion new/g/b/new g/b 5
    criterion new/g/a/base g/a 100
    mkdir new/g/a/change && cp new/g/a/base/estimates.json new/g/a/change
    expect 1 sweepdiff diff old new --json
    json '[.counts.compared, .notes, [.points[] | [.marker, .run_type, .delta_pct]]]' \
        '[4,[],[["g/a","time",25],["g/a","throughput",-20]]]'
    expect 1 sweepdiff diff 'new/*/*/base' new --json
    json '[.counts.compared, .counts.new]' '[2,2]'
}

@test "Catch2's XML is read from a folder, and other XML is passed over" {
    mkdir runs
    cp "$BATS_TEST_DIRNAME/../../fuzz/seeds/harness/catch2_xml" runs/bench.xml
    echo '<testsuites/>' >runs/junit.xml
    expect 0 sweepdiff diff runs runs --json
    json '[.counts.compared, (.notes | map(select(test("left out"))))]' '[1,[]]'
}

@test "a slowdown in a real benchmark.js suite is caught" {
    cat >bench.js <<'EOF'
const Benchmark = require('benchmark');
const cost = Number(require('fs').readFileSync('cost'));
const cell = new Int32Array(new SharedArrayBuffer(4));
const options = { minSamples: 1, maxTime: 0, minTime: 0.001, initCount: 1 };
new Benchmark.Suite()
  .add('wait x 1', () => Atomics.wait(cell, 0, 0, cost === 100 ? 2 : 300), options)
  .on('cycle', (event) => console.log(String(event.target)))
  .run();
EOF
    two_versions
    expect 1 sweepdiff compare --baseline old --iterations 1 --json \
        --run 'NODE_PATH=/usr/share/nodejs node bench.js'
    json '[.points[] | [.marker, .run_type, .unit]]' '[["wait x 1","ops/sec","1/s"]]'
}

@test "Catch2's real console and XML give the same points, and show a slowdown" {
    cat >bench.cpp <<'EOF'
#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#include <unistd.h>
TEST_CASE("waits, briefly") {
    SECTION("one <&>") {
        BENCHMARK("sleep 1") { return usleep(atoi(getenv("COST"))); };
    }
}
EOF
    clang++ bench.cpp -o bench # quicker than GCC on this header
    local brief=(--benchmark-samples 3 --benchmark-resamples 10 --benchmark-warmup-time 1)
    COST=1000 ./bench "${brief[@]}" >old
    COST=300000 ./bench "${brief[@]}" -r xml >new
    expect 1 sweepdiff diff old new --json
    json '[.points[] | [.test_module, .marker, .status]]' '[["waits, briefly","one <&>/sleep 1","regression"]]'
}

@test "jq is a flag and a setting, and another program measures afresh" {
    cat >.sweepdiff.yml <<'EOF'
tests:
  t:
    run: |
      echo "{\"took\": $(cat cost), \"fixed\": 1}"
    jq: '{name: "a", value: .took, unit: "ms"}'
EOF
    two_versions
    expect 1 sweepdiff compare t --baseline old --iterations 1 --json
    json '[.points[] | [.marker, .run_type, .delta_pct]]' '[["a","time",50]]'
    expect 0 sweepdiff compare t --baseline old --iterations 1 --jq '{name: "a", value: .fixed}'
    expect 2 sweepdiff compare t --baseline old --jq '.['
    stderr_has "cannot use the jq program"
}

@test "the samples in JMH's JSON give diff an interval" {
    local document='[{"benchmark": "a", "primaryMetric": {"score": %s, "scoreUnit": "ns/op", "rawData": %s}}]'
    # shellcheck disable=SC2059 # the format is the fixture
    printf "$document" 10 '[[9, 10], [10, 11]]' >old && printf "$document" 20 '[[19, 20], [20, 21]]' >new
    expect 1 sweepdiff diff old new --json
    json '.points[0] | [.delta_pct, .low_pct > 50 and .low_pct < 100]' '[100,true]'
}

@test "versions that are one number stay two points, also from the cache" {
    cat >bench <<'EOF'
printf 'name,version,ms\nsort,3.1,900\nsort,3.10,%s\n' "$(cat cost)"
EOF
    two_versions
    for _ in measured cached; do
        expect 1 sweepdiff compare --baseline old --run 'sh bench' --metric ms,version:key --json
        json '[.counts.compared, .points[].configuration.version]' '[2,"3.10"]'
    done
}

@test "a time that falls to zero is invalid, and a count that does is an improvement" {
    printf 'name,ms,allocs\na,5,3\n' >old
    printf 'name,ms,allocs\na,0,0\n' >new
    expect 0 sweepdiff diff old new --metric ms,allocs --json
    json '[.points[] | [.run_type, .status]] | sort' '[["allocs","improvement"],["ms","invalid"]]'
    expect 2 sweepdiff diff old new --metric ms,allocs:ignore
    stderr_has "fell to zero" "the current side still does the work"
}

@test "with manual time, the host's CPU time is compared only when named" {
    local document='{"benchmarks": [{"name": "k/manual_time", "real_time": 9, "cpu_time": %s}]}'
    # shellcheck disable=SC2059 # the format is the fixture
    printf "$document" 1 >old && printf "$document" 2 >new
    expect 0 sweepdiff diff old new
    expect 1 sweepdiff diff old new --metric cpu_time
}

@test "files from different machines get a note" {
    printf 'cpu: %s\nBenchmarkA 1 5 ns/op\n' Small >old
    printf 'cpu: %s\nBenchmarkA 1 5 ns/op\n' Large >new
    expect 0 sweepdiff diff old new
    stderr_has "the machines differ" Small Large
    expect 0 sweepdiff diff old old --json
    json .notes '[]'
}

@test "--time compares just the metric that is named" {
    two_versions
    expect 0 sweepdiff compare --baseline old --run 'cat cost' --time --metric peak_memory \
        --iterations 1 --threshold 1000% --json
    json '[.counts.compared, (.points + .unchanged)[].run_type]' '[1,"peak_memory"]'
}

@test "a very long name is shortened, and no name is a CI runner's command" {
    local value
    for value in 1 2; do
        printf "%s,$value\n" '##[error]a' '::error::b' "$(printf 'é%.0s' {1..5000})" |
            cat <(echo name,ms) - >"$value"
    done
    sweepdiff diff 1 2 --metric ms >text || same $? 1
    same "$(grep -cE '##\[|^ *::' text)" 0
    (($(wc -c <text) < 5000))
    iconv -f UTF-8 text >/dev/null
    expect 1 sweepdiff diff 1 2 --metric ms --json
    json '[.points[].marker | select(length < 20)] | sort' '["##[error]a","::error::b"]'
}

@test "the first signal ends a diff that would never end" {
    echo '{}' >old
    expect 124 timeout -k 60 0.3 "$(command -v sweepdiff)" diff old old --jq 'until(false; .)'
}

@test "a JMH row that is not read leaves the benchmark above it alone" {
    local table='Benchmark  Mode  Cnt  Score  Error  Units
B.a  avgt  5  10.000 ± 0.100  ms/op
B.a:gc.alloc.rate.norm  avgt  5  BYTES ± 0.100  B/op
B.b  avgt  5  ≈ 10⁻⁴  ms/op
B.b:gc.alloc.rate.norm  avgt  5  16.000 ± 0.100  B/op
B.c  avgt  5  10.000 ± 0.100  ms/op
B.c:gc.alloc.rate.norm  avgt  5  ≈ 10⁻⁶  B/op'
    echo "${table/BYTES/24.000}" >old && echo "${table/BYTES/240.000}" >new
    expect 1 sweepdiff diff old new
    stderr_has "line 4 looks like a result"
    [[ ${stderr:-} != *"line 7 looks like a result"* ]]
}

@test "halt_error in a jq program is an error" {
    echo '[1, 1]' >old && echo '[1, 9]' >new
    expect 2 sweepdiff diff old new --jq '.[] | if . > 5 then "too slow" | halt_error else {name: "a", value: .} end'
    stderr_has "too slow"
    expect 0 sweepdiff diff old new --jq '{name: "a", value: .[0]}, halt'
}

@test "a jq program that never ends is stopped" {
    without_sanitizers
    echo '{}' >old
    expect 2 sweepdiff diff old old --jq 'until(false; .)'
    stderr_has "limit of 5 seconds"
}

@test "the user's own jq definitions change no result" {
    echo '[{"name": "a", "unit": "ms", "value": 1}]' >old
    echo '[{"name": "a", "unit": "ms", "value": 9}]' >new
    local definitions
    for definitions in 'def broken(' 'def tonumber: 1;'; do
        echo "$definitions" >"$HOME/.jq"
        expect 1 sweepdiff diff old new
        expect 1 sweepdiff diff old new --jq '.[] | {name, value: (.value | tonumber)}'
    done
}

@test "no-break spaces in a log, and in the indentation of JSON, change no result" {
    local seed spaces
    for seed in "$SOURCE_DIR"/tests/fuzz/seeds/harness/{benchmark_js,catch2,catch2_xml,criterion,divan,gbench,gungraun,jmh,libtest,nanobench,perf_stat,pyperf,vitest} json go; do
        spaces='s/ /\xC2\xA0/g'
        case $seed in
        json) echo '[ {"name": "a", "unit": "ms", "value": 1} ]' >plain ;;
        go) echo 'BenchmarkA 1 5 ns/op' >plain && spaces='s/ /\xA0/g' ;;
        *) cp "$seed" plain ;;
        esac
        LC_ALL=C sed "$spaces" plain >pasted
        expect 0 sweepdiff diff plain pasted --json
        json '[.counts.compared > 0, .counts.missing, .counts.new]' '[true,0,0]'
    done
}
