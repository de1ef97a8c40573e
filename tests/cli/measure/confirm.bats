#!/usr/bin/env bats
# Confirming suspects, and baselines that were cached earlier.
# shellcheck disable=SC2016 # the scripts are for the benchmark's shell

load ../support/scripted

setup() {
    new_scripted_project
    version B 1000 1000
}

# The small point is 20% slower at B, with enough jitter to need more runs.
jittery_slowdown() {
    script '[[ $name == A ]] || small=1200' 'small=$((small + k % 2 * 40))' "$@"
}

@test "exact data is decided in three runs a side" {
    version C 1051 1050
    between 1 A C --json
    json '[.counts.regressions, .sweeps.measured, .points[0].current_runs]' '[1,6,[1051,1051,1051]]'
    same "$(events run)" "A C A C A C"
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

@test "confirming runs take turns to go first, and the report shows runs and spread" {
    jittery_slowdown
    between 1 A B --out-dir out
    same "$(events run)" "A B A B A B B A A B"
    stdout_has '+20.00%' '5+5' '4.0%' 'then 2 more for suspects'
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
    json '[.counts.noisy, .sweeps.measured]' '[0,10]'
    between 1 A B --iterations 3 --json
    json '.sweeps | [.measured, .reused]' '[0,6]'
}

@test "a point with two states is noisy and bistable, and fails only with --fail-on noisy" {
    script 'case $name$((k % 3)) in A2 | B[01]) small=1100 ;; esac'
    between 0 A B --json
    json '[.counts.noisy, .points[0].bistable, .sweeps.measured]' '[1,true,14]'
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

@test "a baseline cached when the machine was 8% faster is judged on fresh runs, once" {
    between 0 A B
    events run
    version C 1000 1200
    script 'small=$((small * 108 / 100)) large=$((large * 108 / 100))'
    between 1 A C --json
    same "$(events run)" "C C C C A A C C A"
    json '[.interleaved, .counts.regressions]' '[false,1]'
    json '.points[0] | [.baseline, .current, .delta_pct]' '[1080,1296,20]'
    local points
    points=$(jq -c .points <<<"$output")

    between 1 A C --iterations 5
    events run
    between 1 A C --json
    json .points "$points"
    json .sweeps.measured 0
    same "$(events run)" ""
}

@test "a machine that became 10% faster does not hide a point that became 11% slower" {
    # A third point, so that most of them can move together.
    echo 'echo "32,TILE_LOOP,$small"' >>bench/run
    version C 1000 1000
    version D 1000 1001
    between 0 C D
    script 'small=$((small * 9 / 10)) large=$((large * 9 / 10))'
    events run
    version E 1000 1110
    between 1 C E --json
    same "$(events run)" "E E E C E C E C E"
    json '[.interleaved, .counts.regressions, .counts.improvements, .sweeps.reused]' '[true,1,0,0]'
    json '.points[0] | [.baseline, .current]' '[900,999]'
    stderr_has 'both sides were measured afresh'
    between 1 C E
    same "$(events run)" ""

    # Where no point lags behind the rest, the cached side is still spared.
    version F 1000 1040
    between 0 D F
    same "$(events run)" "F F F"
}

@test "a noisy point is not failed on runs that were not interleaved" {
    between 0 A B
    version C 1000 1000
    script 'small=1080' '[[ $name$k != C0 ]] || small=1040'
    between 0 A C --max-iterations 3 --fail-on noisy
    stdout_has 'not interleaved, then 3 fresh interleaved'
}

@test "an interrupted confirmation goes on where it stopped" {
    jittery_slowdown '[[ $n != 7 ]] || interrupt'
    until_interrupted compare bench --baseline A --current B
    same "$(events run)" "A B A B A B B"
    jittery_slowdown
    between 1 A B --json
    same "$(events run)" "A A B"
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
    json '[.counts.missing, .sweeps.measured, (.points[0].current_runs | length)]' '[0,8,5]'
    local full narrow
    full=$(find "$SWEEPDIFF_HOME"/store/*/runs -name '*.run' -printf '%s\n' | sort -n | head -1)
    narrow=$(find "$SWEEPDIFF_HOME"/store/*/comparisons -name '*.run' -printf '%s\n' | sort -n | tail -1)
    ((narrow < full * 3 / 4)) || fail "a confirming run has $narrow bytes, and a full one $full"
}
