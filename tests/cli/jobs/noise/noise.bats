#!/usr/bin/env bats
# One commit against itself, and the rule that it suggests.
# shellcheck disable=SC2016 # the scripts are for the benchmark's shell

load ../../support/scripted

setup() {
    new_scripted_project
}

noise() {
    expect 0 sweepdiff noise bench --json "$@"
}

# Pastes the suggestion into the configuration, under the test.
paste_suggestion() {
    jq -j .suggestion.config <<<"$output" | sed 's/^/    /' >>.sweepdiff.yml
}

# results TEXT: the benchmark prints it, after expanding it with $odd as 1 in every other run.
results() {
    script 'odd=$((n % 2))' 'echo "$name" >>"$RUNS"' "cat <<END" "$1" END exit
}

# The same runs again, as a comparison whose current side gets the odd ones.
replay() {
    [[ $(git tag -l B) ]] || version B 1000 1000
    : >"$RUNS"
    between "$1" A B --refresh --iterations 3 "${@:2}"
}

@test "it makes fresh runs in two worktrees, whatever is cached" {
    script 'pwd >>"$RUNS.where"'
    expect 0 sweepdiff noise
    stdout_has STEADY 'every run gave the same numbers' $'\nthreshold: 0%\nmin_cycles: 0\n'
    same "$(sort "$RUNS.where" | uniq -c | awk '{print $1}' | paste -sd ' ')" "5 5"
    noise --iterations 2 --out-dir out
    json '[.verdict, .commit, .sweeps.measured]' "[\"steady\",\"$(git rev-parse A)\",4]"
    grep -q '^threshold: 0%' out/noise_report.md
    same "$(jq -c . out/noise_report.json)" "$(jq -c . <<<"$output")"
}

@test "small jitter becomes a floor and large a threshold, and neither could be lower" {
    script 'small=$((350 + n % 2 * 27)) large=$((100000 + n % 2 * 1200))'
    expect 0 sweepdiff noise bench
    stdout_has '1 of 2 points is unstable' 'by worktree' 'tile_cnt=8' \
        $'\nthreshold: 1.2%\nmin_cycles: 27\n'
    noise
    paste_suggestion
    replay 0
    replay 1 --threshold 1.1%
    replay 1 --min-cycles 26
}

@test "one spike does not set the rule, and two states are called bistable" {
    script '((n != 3)) || large=2000' '((n % 3)) || small=1100'
    noise
    json '[.unstable[] | [.spread_pct, .pattern]]' '[[100,"scattered"],[10,"bistable"]]'
    json .suggestion.threshold 0.1
}

@test "floors are written for times, sizes, rates and units of the benchmark's own" {
    results 'BenchmarkTiny 1 $((2000 + odd * 1234)) ns/op $((odd * 48)) B/op $((odd * 3)) pages/op $((20 - odd * 9)) ops/s
BenchmarkHuge 1 $((9000000 + odd * 9000)) ns/op 9000000 B/op 50000 pages/op 8000000 ops/s'
    echo '    metrics: [ns/op, B/op, "pages/op", "ops/s:higher"]' >>.sweepdiff.yml
    replay 1
    noise
    json .suggestion.config $'threshold: 0.1%\nmin_delta: [1.24us, 48B, "3 pages/op", "9 1/s"]'
    paste_suggestion
    replay 0
}

@test "thresholds for metrics are set too, and what nothing can pass is ignored" {
    results 'name,speed,misses
"a, [1]",$((100 + odd * 30)),$((odd * 2))
b,100,5'
    echo '    metrics: [speed, misses]' >>.sweepdiff.yml
    noise --metric-threshold speed=2% --ignore marker=c
    json .suggestion.config 'threshold: 0%
metric_threshold:
  speed: 23.1%
ignore:
  - "marker=c"
  - "marker=a???1?,run_type=misses"'
    paste_suggestion
    replay 0
    stdout_has '1 ignored'
}

@test "a point that fails in some runs is flaky" {
    script '((n != 5)) || small=nan'
    noise
    json '[.unstable[].pattern]' '["flaky"]'
}

@test "a failing benchmark, two tests and a dry run are refused" {
    script 'exit 3'
    expect 2 sweepdiff noise bench --json
    json .verdict error
    printf '  other:\n    run: bench/run\n' >>.sweepdiff.yml
    expect 2 sweepdiff noise bench other
    stderr_has 'one test at a time'
    expect 2 sweepdiff noise bench --dry-run
}

@test "each metric has its own floor, and the advice says what it still catches" {
    results 'name,wall_ms,cpu_ms
short,$((100 + odd * 17)),$((60 + odd))
long,10000,6000'
    echo '    metrics: [wall_ms, cpu_ms]' >>.sweepdiff.yml
    expect 0 sweepdiff noise bench
    stdout_has 'still catches a slowdown of more than' 15.67% 1.65%
    noise
    json .suggestion.config $'threshold: 0%\nmin_delta: ["wall_ms=17ms", "cpu_ms=1ms"]'
    json '.suggestion | [.floors.ns, .catches_pct, [.metrics[].catches_pct]]' '[17000000,15.67,[15.67,1.65]]'
    paste_suggestion
    replay 0
    replay 1 --min-delta cpu_ms=0.9ms --json
    json '[[.points[].run_type], .rule.metric_floors.cpu_ms]' '[["cpu_ms"],900000]'
    replay 2 --min-delta cpu_ms=2
    stderr_has 'cpu_time=2ms'
}
