#!/usr/bin/env bats
# history --cached: what the store holds, from any machine, and nothing more.

load ../../support/team

# shown STATUS OPTION...
shown() {
    expect "$1" sweepdiff history bench --cached "${@:2}"
}

@test "pairs of different machines are never held against each other, and gaps stay gaps" {
    two_machines
    local before
    before=$(fingerprint "$SWEEPDIFF_HOME")
    shown 1 --json --out-dir ../out
    same "$(tags_of '.changes[].at') $(tags_of '.changes[].from')" "C G B E"
    json '[.changes[] | [.kind, .host, .points, .delta_pct]]' \
        '[["regression","slow",1,50],["improvement","slow",1,-20]]'
    same "$(tags_of '.gaps[].at')" "D E F H"
    json '[.conclusive, .sweeps.measured, .tests[0].commits]' '[false,0,7]'
    same "$(<"$EVENTS")" ""
    same "$(fingerprint "$SWEEPDIFF_HOME")" "$before"

    shown 0 --range A..B
    stdout_has "PASS"
    shown 0 --range C..G
    stdout_has "INCOMPLETE" "no stored regression" "the store has no result for it"
    shown 1 --range C..G --fail-on undecided
    # B and C have runs from both machines, but only one made them in pairs.
    shown 0 --range A..C --threshold 60% --json
    json '[.changes, .creep, .gaps, .conclusive]' '[[],[],[],true]'
    shown 2 --range C..E
    stdout_has "NO VERDICT" "no comparison of these commits"
    stderr_has "cache pull"
    shown 2 --refresh
    stderr_has "takes no --refresh"
}

@test "a commit that ran the same code is no gap, and creep that was not compared is suspected" {
    new_project
    sed -i /no_trace/d .sweepdiff.yml
    version B 1030 1000
    echo words >bench/notes
    commit "Add notes" C
    version D 1060 1000
    between 0 A B
    between 0 B C
    between 0 C D
    : >"$EVENTS"
    shown 0 --json
    json '[.gaps, .changes, [.suspected[].delta_pct | round]]' '[[],[],[6]]'
    same "$(<"$EVENTS")" ""
}

@test "commits that were all held against one release show each step once, and are not conclusive" {
    new_project
    version B 1000 1000
    version C 1000 1500
    version D 1000 1500
    version E 1000 2000
    between 0 A B --iterations 1
    local name
    for name in C D E; do between 1 A $name --iterations 1 --refresh; done
    shown 1 --iterations 1 --json
    same "$(tags_of '.changes[].at') $(tags_of '.changes[].from')" "C E A A"
    json '[.changes[].delta_pct]' '[50,100]'
    same "$(tags_of '.gaps[].at')" "C D E"
    shown 1 --iterations 1
    stdout_has "$(git rev-parse --short=12 A)..$(git rev-parse --short=12 C)" "but no later commit"
    # From D to E there may be a step that no pair has seen.
    shown 0 --iterations 1 --threshold 200%
    stdout_has INCOMPLETE
}

@test "the regression of a detected test is judged on all the runs that compare made" {
    isolate
    git init -q
    export RUNS=$BATS_TEST_TMPDIR/runs
    local cost
    for cost in 10 15; do
        # shellcheck disable=SC2016 # for the recipe's shell
        printf '.PHONY: bench\nbench:\n\t@echo >>$$RUNS; echo BenchmarkWork 1 %s$$((10 + $$(wc -l <$$RUNS))) ns/op\n' \
            $cost >Makefile
        commit "Cost $cost"
    done
    expect 1 sweepdiff compare --baseline HEAD^ --no-trace --json
    local runs
    runs=$(jq .sweeps.measured <<<"$output")
    ((runs > 6))
    expect 1 sweepdiff history --all --cached --json
    json .sweeps.reused "$runs"
}

@test "a later pass on other hardware hides no regression, but one on the same hardware counts" {
    new_project
    # shellcheck disable=SC2016 # for the benchmark's shell
    sed -i 's/\$large/${LARGE:-$large}/' bench/run
    version B 1000 1000
    version C 1000 1500
    local compare=(compare bench --baseline B --iterations 1)
    expect 1 preloaded machine "${compare[@]}"
    LARGE=1000 expect 0 sweepdiff "${compare[@]}"
    shown 1 --iterations 1 --json
    json '[.changes[].host]' '["rig"]'
    shown 1 --iterations 1 --threshold 9%
    LARGE=1000 expect 0 preloaded machine "${compare[@]}" --refresh
    shown 0 --iterations 1
}
