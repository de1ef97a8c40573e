#!/usr/bin/env bats
# Which results that were shared through a git remote give a verdict, and to whom.
# shellcheck disable=SC2030,SC2031,SC2153 # each test sets its own host

load ../../support/team
load ../../support/compiler

setup() {
    new_project
    version B 1000 1500
}

@test "three clones share one history, and the third gets every verdict without measuring" {
    version C 1000 1500
    version D 800 1500
    new_team
    local verdicts='[.verdict, [.changes[] | .at, .kind, .delta_pct]]' before
    expect 1 sweepdiff history bench --range A..C
    between 1 A D
    share push
    as second
    share pull
    : >"$EVENTS"
    expect 1 sweepdiff history bench --range A..D --json
    local wanted
    wanted=$(jq -c "$verdicts" <<<"$output")
    [[ $(events run) != *[AB]* ]]
    share push
    json .pushed.records.count 1

    as third
    before=$(fingerprint .)
    : >"$EVENTS"
    share pull
    json '[.pulled.records.count, .skipped]' '[4,[]]'
    expect 1 sweepdiff history bench --range A..D --json
    json "$verdicts" "$wanted"
    between 1 A D --json
    json '[.sweeps.measured, .counts.regressions, .counts.improvements]' '[0,1,1]'
    same "$(<"$EVENTS")" ""
    [[ ! -e $SWEEPDIFF_HOME/worktrees ]]
    share push
    json .files 0
    share pull
    json .files 0
    same "$(fingerprint .)" "$before"
    same "$(git -C "$BARE" for-each-ref --format='%(refname)' | grep -v 'heads\|tags')" "$STORE_REF"

    # What was pulled is listed, checked and removed like the rest, and then comes again.
    expect 0 sweepdiff cache verify --json
    json '[.checked.records, .findings]' '[4,[]]'
    expect 0 sweepdiff cache gc --runs --all
    same "$(cd "$SWEEPDIFF_HOME" && find . -type f ! -path './locks/*' ! -path './reports/*')" ""
    share pull
    json .pulled.records.count 4
}

@test "runners with one name and hardware never share timed runs, pulled or restored" {
    new_team
    export SWEEPDIFF_HOST=runner
    local compare=(preloaded machine compare bench --baseline A --current B --json) plain
    for plain in "" --iterations=3; do
        BOOT_ID=one expect 1 "${compare[@]}" $plain
    done
    share push
    for plain in "" --iterations=3; do
        as "second$plain"
        share pull
        BOOT_ID=one expect 1 "${compare[@]}" $plain
        json .sweeps.measured 0
        BOOT_ID=one RUNNER_NAME=other expect 0 "${compare[@]}" $plain --dry-run
        json .sweeps.reused 0
        BOOT_ID=two expect 1 "${compare[@]}" $plain
        json .sweeps.reused 0
        stdout_has "has this machine's name and hardware, but may be another"
    done
    # A restart keeps a home folder's own runs, but a CI job may have got them from anywhere.
    as first
    BOOT_ID=two expect 1 "${compare[@]}"
    json .sweeps.measured 0
    BOOT_ID=one CI=true expect 1 "${compare[@]}"
    json .sweeps.measured 0
    BOOT_ID=two CI=true expect 1 "${compare[@]}"
    json .sweeps.reused 0
}

@test "two homes with different results for one comparison keep their own, and the remote both" {
    # shellcheck disable=SC2016 # for the benchmark's shell
    sed -i 's/\$large/$((large > 1000 ? ${LARGE:-large} : large))/' bench/run
    version C 1000 1000
    version D 1000 1500
    new_team
    between 1 C D
    as second
    LARGE=1001 between 0 C D
    share push
    as first
    local own
    own=$(fingerprint "$SWEEPDIFF_HOME/store/v1/runs"; fingerprint "$SWEEPDIFF_HOME/store/v1/comparisons")
    share push
    share pull
    json .pulled.records.count 1
    between 1 C D
    same "$(fingerprint "$SWEEPDIFF_HOME/store/v1/runs"; fingerprint "$SWEEPDIFF_HOME/store/v1/comparisons")" "$own"
    as second
    share pull
    between 0 C D --json
    json .sweeps.measured 0
    same "$(remote_files | grep -c ,record-)" 2
}

@test "all that earlier releases stored passes the checks of a push and a pull" {
    new_team
    mkdir -p "$SWEEPDIFF_HOME"
    cp -r "$SOURCE_DIR/tests/cli/fixtures/home-0.2.0/store" "$SWEEPDIFF_HOME"
    local runs
    runs=$(find "$SWEEPDIFF_HOME" -name '*.run' | wc -l)
    share push
    json .skipped '[]'
    as second
    share pull
    json '[.pulled.runs.count + .pulled.confirming_runs.count, .pulled.records.count > 0, .skipped]' \
        "[$runs,true,[]]"
}

@test "the model's verdict and its explanation serve another host, which compiles nothing" {
    without_sanitizers
    git rm -qr .
    mkdir -p sweeps/perf_spin
    printf 'run_types: [MATH_ISOLATE]\naxes:\n  tile_cnt: [8]\n' >sweeps/perf_spin/sweep.yml
    local tag work='nop' core
    for tag in fast slow; do
        echo '#include "perf.h"' >sweeps/perf_spin/kernel.c
        for core in unpack math pack; do
            echo "void ${core}_main(void) { { ZONE_SCOPED(\"INIT\"); } { ZONE_SCOPED(\"TILE_LOOP\");
                for (int i = 0; i < 500; i++) __asm__ volatile(\"$work\"); PROFILER_SYNC(); } }"
        done >>sweeps/perf_spin/kernel.c
        commit "Spin" $tag
        work='nop; nop; nop'
    done
    new_team
    share_builds
    unset SWEEPDIFF_NO_PROFILE
    local found='[.counts, .explanations, .causes]' wanted
    SWEEPDIFF_HOST=one expect 1 sweepdiff compare perf_spin --baseline fast --json
    wanted=$(jq -c "$found" <<<"$output")
    json '.causes | length > 0' true
    share push
    as second
    share pull
    watch_compiler "$BATS_TEST_TMPDIR/bin"
    export SWEEPDIFF_HOST=two RUNNER_NAME=two
    expect 1 sweepdiff compare perf_spin --baseline fast --json
    json "$found" "$wanted"
    stdout_has "are from 'one'"
    # Another rule has no record, but the runs still serve.
    expect 0 sweepdiff compare perf_spin --baseline fast --threshold 900% --json
    json .sweeps.measured 0
    same "$(compiler_work)" nothing
}

@test "that two commits run the same code is known in another clone, unless it reads that checkout" {
    sed -i /no_trace/d .sweepdiff.yml
    commit "Trace"
    echo words >bench/notes
    commit "Add notes" C
    new_team
    between 0 B C --json
    json .same_code true
    share push
    as second
    share pull
    : >"$EVENTS"
    SWEEPDIFF_HOST=other between 0 B C --json
    json .same_code true
    same "$(<"$EVENTS")" ""

    # Seen from the first clone, this is just some file that both sides read.
    local reads=(--run "cat $PWD/bench/notes >/dev/null; bench/run")
    as first
    between 0 B C "${reads[@]}"
    share push
    as second
    share pull
    between 2 B C "${reads[@]}"
    stderr_has "from your checkout"
}

@test "in a CI job, no fresh run joins one that does not say which machine made it" {
    local compare=(preloaded machine compare bench --baseline A --current B --json) run
    BOOT_ID='' CI=true expect 1 "${compare[@]}" --iterations 1
    BOOT_ID='' CI=true expect 0 "${compare[@]}" --iterations 1 --dry-run
    json .sweeps.reused 0
    # As release 0.2.0 wrote them.
    for run in "$SWEEPDIFF_HOME"/store/v1/runs/*/*/*/*/*/*.run; do
        sed '/^machine /d' "$run" | reseal >../run
        mv ../run "$run"
    done
    CI=true expect 1 "${compare[@]}" --iterations 1
    json .sweeps.measured 0
    CI=true expect 0 "${compare[@]}" --iterations 2 --dry-run
    json .sweeps.reused 0
    expect 0 "${compare[@]}" --iterations 2 --dry-run
    json .sweeps.reused 2
}
