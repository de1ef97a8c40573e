#!/usr/bin/env bats
# Every release must open the home folder that release 0.2.0 wrote, and replay it with its verdicts.
# 0.2.0 ran released_commands, then 'history --since-last' up to C and up to D. The fixture's
# verdicts/ has its JSON from replaying each command, without "report", "notes" and "sweeps".

load ../support/helpers
load ../support/faults
load ../support/home_0_2_0

FIXTURE=$SOURCE_DIR/tests/cli/fixtures/home-0.2.0

setup() {
    isolate
    released_project
    mkdir "$SWEEPDIFF_HOME"
    cp -r "$FIXTURE"/{store,nights} "$SWEEPDIFF_HOME"
}

# replays NAME STATUS ARGUMENT...: every field that 0.2.0 gave has its value, and no list has grown.
# So low a max_age lets no run be reused but through a record.
replays() {
    expect "$2" preloaded machine "${@:3}" --max-age 1ms --json --out-dir ../out
    json .sweeps.measured 0
    # shellcheck disable=SC2016,SC2154 # jq's variables; set by expect
    same "$1:$(jq -r --slurpfile old "$FIXTURE/verdicts/$1.json" '
        def own: if type == "array" then length elif type == "object" then "object" else . end;
        . as $new | $old[0] | paths as $path | (getpath($path) | own) as $was
        | select(($new | getpath($path) | own) != $was) | " \($path | join(".")) was \($was)"
    ' <<<"$output" 2>&1)" "$1:"
}

@test "all of it is sound, and gc keeps all of it" {
    expect 0 sweepdiff cache gc
    diff -r -x locks -x .gitattributes -x verdicts "$FIXTURE" "$SWEEPDIFF_HOME"
    expect 0 sweepdiff cache verify --json
    json .findings '[]'
    json '.checked | add' "$(find "$FIXTURE"/{store,nights} -type f | wc -l)"
}

@test "its comparisons, bisect and history are replayed with the verdicts that they had" {
    released_commands replays
}

@test "the next night goes on from its nights" {
    expect 0 preloaded machine history --range A..D --since-last --json
    json .sweeps.measured 0
    mkdir ../runs
    MAY_RUN=$PWD/../runs expect 1 preloaded machine history --range A..E --since-last --json
    json '.tests[0].from' "$(git rev-parse D)"
    json '.changes | map([.subject, .kind, .points])' '[["Version E","regression",1]]'
}
