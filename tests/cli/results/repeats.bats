#!/usr/bin/env bats
# What diff makes of the repeats in its files.

load ../support/helpers

setup() {
    isolate
}

# Each writes FILE from the times that follow it.
as_go() {
    { echo 'pkg: p' && printf 'BenchmarkA-2 10 %s ns/op\n' "${@:2}" && echo PASS; } >"$1"
}

as_csv() {
    { echo 'marker,mean(L1_TO_L1)' && printf 'a,%s\n' "${@:2}"; } >"$1"
}

as_json() {
    jq -n "\$ARGS.positional | sort | .[length / 2 | floor] as \$median | $1" --jsonargs "${@:3}" >"$2"
}

as_gbench() {
    as_json '{context: {}, benchmarks: map({name: "a", run_type: "iteration", real_time: .})}' "$@"
}

# shellcheck disable=SC2016 # jq's variable
as_hyperfine() {
    as_json '{results: [{command: "a", median: $median, times: .}]}' "$@"
}

# shellcheck disable=SC2016
as_pytest() {
    as_json '{benchmarks: [{name: "a", stats: {median: $median, data: .}}]}' "$@"
}

@test "each format's repeats tell a finding from noise, and change no status" {
    local format
    for format in go csv gbench hyperfine pytest; do
        "as_$format" old 90 95 100 105 110
        "as_$format" new 98 103 108 113 118
        "as_$format" far 190 195 200 205 210
        expect 1 sweepdiff diff old new --json
        json '[.conclusive, .counts.undecided, .counts.noisy, (.points[0] | .status, .decided,
            .low_pct < 0, .current_spread.repeats)]' '[false,1,0,"regression",false,true,5]'
        expect 1 sweepdiff diff old far --json
        json '[.conclusive, .points[0].decided, .points[0].low_pct > 50]' '[true,true,true]'
    done
    expect 1 sweepdiff diff old new
    stdout_has REGRESSION 'cannot tell that from noise' 5+5 'may be noise: 20.0%, 18.5%'
}

@test "a pass is undecided unless the repeats rule a regression out" {
    as_go wide 90 95 100 105 110
    as_go tight 99.8 100 100 100.1 100.2
    as_go once 100
    expect 0 sweepdiff diff wide wide --fail-on noisy
    stdout_has UNDECIDED 'is not ruled out'
    neither_has 'no regression'
    expect 1 sweepdiff diff once wide --fail-on undecided --json
    json '.unchanged[0] | [.status, .decided]' '["unchanged",false]'
    expect 0 sweepdiff diff tight tight --fail-on undecided
    expect 0 sweepdiff diff once once --fail-on undecided
}

@test "an ignored point is never undecided, and does not count in what can be seen" {
    printf 'BenchmarkA 1 %s ns/op\n' 100 100.1 100.2 >old
    printf 'BenchmarkB 1 %s ns/op\n' 70 100 130 >>old
    cp old same
    sed '/BenchmarkB/s/ 1 / 1 0./' old >faster
    expect 1 sweepdiff diff old same --fail-on undecided
    local new
    for new in same faster; do
        expect 0 sweepdiff diff old "$new" --fail-on undecided --ignore marker=BenchmarkB --json
        json '[.conclusive, .counts.undecided, .sensitivity_pct < 1]' '[true,0,true]'
    done
}

@test "files that disagree count, however steady the repeats in each" {
    as_go old1 100 100 100
    as_go old2 120 120 120
    as_go new1 112 112 112
    as_go new2 128 128 128
    expect 1 sweepdiff diff old1 new1 --json
    json .conclusive true
    expect 1 sweepdiff diff 'old*' 'new*' --json
    json '[.conclusive, .points[0].baseline_spread]' '[false,{"repeats":6,"min":100,"max":120}]'
}

@test "a stated spread stands in for the repeats" {
    local stats='{benchmarks: [{name: "a", stats: (. + {rounds: 50, min: 0.5, max: 2})}]}'
    jq "$stats" >old <<<'{"median": 1, "stddev": 0.01, "iqr": 0.01}'
    jq "$stats" >steady <<<'{"median": 1.1, "stddev": 0.01, "iqr": 0.01}'
    jq "$stats" >unsteady <<<'{"median": 1.1, "stddev": 0.2, "iqr": 0.3}'
    expect 1 sweepdiff diff old steady --json
    json .conclusive true
    expect 1 sweepdiff diff old unsteady --json
    json '[.conclusive, .points[0].current_spread.repeats]' '[false,50]'
}

@test "a rate's interval is signed as its change, and a baseline of zero has none" {
    printf '%s\n' 'pkg: p' 'BenchmarkA 1 5 ns/op '{99,100,101}' MB/s 0 allocs/op' PASS >old
    printf '%s\n' 'pkg: p' 'BenchmarkA 1 5 ns/op '{49,50,51}' MB/s 3 allocs/op' PASS >new
    expect 1 sweepdiff diff old new --json --metric MB/s:higher --metric allocs/op
    json '[.conclusive, .points[0].low_pct, (.points[1] | .low_pct < -50 and .high_pct > -50 and .high_pct < -40)]' \
        '[true,null,true]'
}
