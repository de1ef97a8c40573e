#!/usr/bin/env bats
# Measuring until each point is decided, and baselines that were cached earlier.
# shellcheck disable=SC2016 # the scripts are for the benchmark's shell

load ../support/scripted
load ../support/faults

setup() {
    new_scripted_project
    version B 1000 1000
}

# The small point is 20% slower at B, with enough jitter to need more runs.
jittery_slowdown() {
    script '[[ $name == A ]] || small=1200' 'small=$((small + k % 2 * 40))' "$@"
}

@test "exact data passes after three runs a side, and fails after five" {
    between 0 A B --json
    json '[.conclusive, .counts.undecided, .sensitivity_pct, .points]' '[true,0,0,[]]'
    json '.unchanged[0] | [.status, .decided, .low_pct, .high_pct]' '["unchanged",true,0,0]'
    same "$(events run)" "A B B A A B"
    version C 1051 1050
    between 1 A C --json
    json '[.counts.regressions, .sweeps.measured, .points[0].current_runs]' '[1,10,[1051,1051,1051,1051,1051]]'
}

@test "a pass shows each point's change and interval, and how small a slowdown it could see" {
    script '[[ $name == A ]] || small=$((1010 + k * 2))'
    between 0 A B --out-dir out
    stdout_has 'PASS' 'Within the rule: 2 points' '+1.20%  +0.4% to +2.0%' '+0.00%' \
        'can see   a slowdown of 0.8%'
    grep -q 'sweepdiff.decided,sweepdiff.low_pct,sweepdiff.high_pct,' out/regression_report.points.csv
    grep -q ',unchanged,cycles,lower,3,3,true,0.40,2.01,' out/regression_report.points.csv
}

@test "a point that its runs do not decide is the headline, and fails the strict gate alone" {
    script '[[ $name == A ]] || k=$((k + 1))' 'small=$((900 + k % 3 * 100))'
    between 0 A B --max-iterations 6 --fail-on noisy --out-dir out
    stdout_has 'UNDECIDED  bench: 1 of 2 points undecided: a slowdown of up to' \
        'Undecided (a regression is not ruled out): 1 point' 'settle it'
    neither_has 'no regression'
    grep -q ',unchanged,cycles,lower,6,6,false,' out/regression_report.points.csv
    grep -q '<skipped message="undecided' out/*.xml
    between 1 A B --max-iterations 6 --fail-on undecided --json
    json '[.conclusive, .counts.undecided, .counts.noisy, .sweeps.measured]' '[false,1,0,0]'
    json '.unchanged[0] | [.status, .decided, .high_pct > 5]' '["unchanged",false,true]'
    expect 0 sweepdiff compare --all --baseline A --current B --max-iterations 6
    stdout_has 'UNDECIDED  1 of 1 test undecided'
    expect 1 sweepdiff compare --all --baseline A --current B --max-iterations 6 --fail-on undecided
    stdout_has 'UNDECIDED  1 of 1 test undecided'

    between 0 A B --max-time 0s --refresh --json
    json '[.conclusive, .sweeps.measured]' '[false,6]'
    between 0 A B --iterations 3 --fail-on undecided --json
    json .conclusive true
    stderr_has 'no effect with --iterations'
}

@test "a point that is undecided against zero is not told to raise the threshold" {
    script '[[ $name == A ]] && small=$((k % 5 < 2)) || small=$((k % 5 < 3))'
    between 0 A B --max-iterations 50
    stdout_has UNDECIDED 'against a baseline of zero, that takes a floor'
}

@test "neither bursts, drift nor an effect of order hides a regression" {
    version C 1100 1100
    local noise
    for noise in 'n == 0 || n == 3 ? 1250 : 1000' '1000 - 15 * n' '1100 - n % 2 * 100'; do
        : >"$RUNS"
        script "large= small=\$((small * ($noise) / 1000))"
        between 1 A C --refresh
    done
    script 'large= small=$((small * (1000 + n % 2 * 100) / 1000))'
    between 0 A B --fail-on undecided
}

@test "a point that draws 87 or 92, and one that rises by less than the floor, pass" {
    script 'draws=(87 92 87 92 92 87 92 87 87 92)' 'small=${draws[n % 10]}'
    between 1 A B --iterations 3
    : >"$RUNS"
    between 0 A B --refresh --json
    json '[.counts.regressions, .sweeps.measured > 6]' '[0,true]'

    script 'large=20; [[ $name == A ]] || large=22'
    between 0 A B --refresh --min-cycles 30
    between 1 A B --refresh
}

@test "the sides take turns to go first, and the report shows runs and spread" {
    jittery_slowdown
    between 1 A B --out-dir out
    same "$(events run)" "A B B A A B B A B A"
    stdout_has '+20.00%' '5+5' '4.0%' 'then 2 more to decide'
    grep -q '1200, 1240, 1200, 1240, 1200' out/regression_report.md
}

@test "a confirming run is told the open points, and may measure just those" {
    jittery_slowdown '[[ -z ${SWEEPDIFF_ONLY:-} ]] || { cat "$SWEEPDIFF_ONLY" >"$RUNS.$n"; large=; }'
    between 1 A B --json
    json '.counts | [.compared, .regressions, .missing]' '[2,1,0]'
    same "$(echo "$RUNS".*)" "$RUNS.6 $RUNS.7 $RUNS.8 $RUNS.9"
    same "$(<"$RUNS.6")" $'marker,run_type,test_module,tile_cnt\nTILE_LOOP,L1_TO_L1,,8'
}

@test "a run that ignores the open points does not reopen the others" {
    jittery_slowdown '[[ $name == A || $k -lt 3 ]] || large=nan'
    between 1 A B --json
    json '.counts | [.compared, .regressions, .failed, .invalid]' '[2,1,0,0]'
    jittery_slowdown '[[ $name == A || $k -lt 3 ]] || large=9000'
    : >"$RUNS"
    between 1 A B --refresh --json
    json '[.points[].configuration.tile_cnt]' '["8"]'
}

@test "a confirming run that lacks an open point is an error" {
    jittery_slowdown '[[ -z ${SWEEPDIFF_ONLY:-} ]] || small='
    between 2 A B
    stderr_has 'is incomplete' SWEEPDIFF_ONLY
}

@test "an unlucky start is cleared by more runs, but fails the plain rule" {
    script 'case $name$k in A2 | B[01]) small=1060 ;; esac'
    between 0 A B --json
    json '[.counts.noisy, .sweeps.measured]' '[0,16]'
    between 1 A B --iterations 3 --json
    json '.sweeps | [.measured, .reused]' '[0,6]'
}

@test "a point with two states is noisy and bistable, and fails only with --fail-on noisy" {
    script 'case $name$((k % 3)) in A2 | B[01]) small=1100 ;; esac'
    between 0 A B --json
    json '[.counts.noisy, .points[0].bistable, .sweeps.measured]' '[1,true,50]'
    between 1 A B --fail-on noisy
    stdout_has 'bistable, 10.0%' '1 noisy (--fail-on noisy)' '0 measured'
}

@test "--max-iterations caps the runs, and a clear regression still fails at the cap" {
    jittery_slowdown
    for cap in 1 2 3; do
        between 1 A B --max-iterations "$cap" --refresh --json
        json .sweeps.measured $((2 * cap))
    done
    script 'case $name$k in A2 | B[013]) small=1100 ;; esac'
    : >"$RUNS"
    between 0 A B --max-iterations 4 --refresh --json
    json '[.counts.noisy, .sweeps.measured]' '[1,8]'
}

@test "a machine that slows by 2% with every run gives no failure" {
    script 'for ((i = 0; i < n; i++)); do small=$((small * 102 / 100)); done' 'large=$small'
    between 0 A B --fail-on noisy
    version C 1000 1000
    between 0 A C --fail-on noisy
}

@test "a baseline from a slower machine hides nothing, since a command's runs count only in pairs" {
    script 'small=$((small * 13 / 10)) large=$((large * 13 / 10))'
    between 0 A B
    script ''
    version C 1300 1300
    events run
    between 1 B C --json
    same "$(events run)" "B C C B B C C B C B"
    json '[.interleaved, .counts.regressions, .sweeps.reused]' '[true,2,0]'
    between 0 B C --threshold 40% --json
    json '.sweeps | [.measured, .reused]' '[0,6]'
}

@test "runs of the plain rule, in which the baseline always went first, are not taken for pairs" {
    version C 1100 1100
    script 'large= small=$((small * (1100 - n % 2 * 100) / 1000))'
    between 0 A C --iterations 3
    between 1 A C
}

@test "a resumed comparison does not take an older baseline run for half a pair" {
    script 'small=$((small * 6 / 5))'
    between 0 A B
    version C 1200 1000
    script '((n != 10)) || interrupt'
    until_interrupted compare bench --baseline A --current C --max-iterations 3
    script
    between 1 A C --max-iterations 3 --json
    json '[.sweeps.measured, .points[0].baseline_runs]' '[2,[1000,1000,1000]]'
}

@test "the plain rule warns when it has reused a timed baseline" {
    between 0 A B --iterations 3
    neither_has 'can hide a regression'
    version C 1000 1000
    between 0 A C --iterations 3
    stderr_has 'can hide a regression'
}

@test "runs that were stored while the clock was ahead have no age, and are not reused" {
    local compare=(preloaded machine compare bench --baseline A --iterations 1 --json)
    CLOCK_AHEAD=3600 expect 0 "${compare[@]}" --current B
    version C 1000 1000
    expect 0 "${compare[@]}" --current C
    json .sweeps.measured 2
    version D 1000 1000
    expect 0 "${compare[@]}" --current D
    json .sweeps.measured 1
}

@test "an interrupted confirmation goes on where it stopped" {
    jittery_slowdown '[[ $n != 7 ]] || interrupt'
    until_interrupted compare bench --baseline A --current B
    same "$(events run)" "A B B A A B B"
    jittery_slowdown
    between 1 A B --json
    same "$(events run)" "A B A"
    json '.points[0].current_runs' '[1200,1240,1200,1240,1200]'
}

@test "the model confirms just the open points" {
    # The loop's length is in a file outside the commit, so the runs of one commit can differ.
    mkdir -p sweeps/perf_spin
    printf 'run_types: [MATH_ISOLATE]\nloop_factor: 32\naxes:\n  tile_cnt: [%s]\n' \
        "$(seq -s , 8 23)" >sweeps/perf_spin/sweep.yml
    cat >sweeps/perf_spin/kernel.c <<EOF
#include "perf.h"
#include "$BATS_TEST_TMPDIR/jitter.h"
void unpack_main(void) { { ZONE_SCOPED("INIT"); } { ZONE_SCOPED("TILE_LOOP"); } }
void pack_main(void) { { ZONE_SCOPED("INIT"); } { ZONE_SCOPED("TILE_LOOP"); } }
void math_main(void)
{
    { ZONE_SCOPED("INIT"); }
    ZONE_SCOPED("TILE_LOOP");
    for (unsigned i = 0; i < (TILE_CNT == 8 ? 1000 + JITTER : 500); i++)
        __asm__ volatile("nop");
}
EOF
    commit "Spin" fast
    sed -i 's/1000 +/1200 +/' sweeps/perf_spin/kernel.c
    commit "Spin for longer"
    echo '#define JITTER 40' >"$BATS_TEST_TMPDIR/jitter.h"
    expect 1 sweepdiff compare perf_spin --baseline fast --iterations 1
    echo '#define JITTER 0' >"$BATS_TEST_TMPDIR/jitter.h"
    find "$SWEEPDIFF_HOME" -mindepth 1 -maxdepth 1 ! -name store -exec rm -rf {} +
    expect 1 sweepdiff compare perf_spin --baseline fast --json
    json '[.counts.missing, .sweeps.measured, (.points[0].current_runs | length)]' '[0,10,6]'
    local full narrow
    full=$(find "$SWEEPDIFF_HOME"/store/*/runs -name '*.run' -printf '%s\n' | sort -n | head -1)
    narrow=$(find "$SWEEPDIFF_HOME"/store/*/comparisons -name '*.run' -printf '%s\n' | sort -n | tail -1)
    ((narrow < full * 3 / 4)) || fail "a confirming run has $narrow bytes, and a full one $full"
}
