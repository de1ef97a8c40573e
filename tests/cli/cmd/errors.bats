#!/usr/bin/env bats
# Bad input gets one clear error and exit 2, and loses nothing.

load ../support/project

setup() {
    new_project
    version B 1000 1000
}

# refused TEXT...: the last command printed one error, with a next step, and no result.
refused() {
    same "$(grep -c '^error:' <<<"${stderr:?}")" 1
    same "$output" ""
    stderr_has "next:" "$@"
}

nothing_is_stored() {
    same "$(find "$SWEEPDIFF_HOME" -name '*.run' | wc -l)" 0
}

@test "an unknown ref, arch, test, command or flag is named" {
    between 2 A mian
    refused "'mian'"
    expect 2 sweepdiff grayskull bench
    refused "'grayskull'" "wormhole, blackhole"
    expect 2 sweepdiff compare grayskull bench --baseline A
    refused "unknown arch or test 'grayskull'"
    expect 2 sweepdiff compare bnech --baseline A
    refused "unknown test 'bnech'" "did you mean 'bench'?"
    expect 2 sweepdiff comapre
    refused "did you mean 'compare'?"
    between 2 A B --treshold 5%
    refused "did you mean '--threshold'?"
    between 2 A B --threshold
    refused "needs a value"
    same "$(cat "$EVENTS")" ""
}

@test "a bad value says how to write it" {
    between 2 A B --threshold 5
    refused "ambiguous" "5% or 0.05"
    between 2 A B --iterations 0
    refused "from 1 to"
    between 2 A B --min-delta 2
    refused "with a unit"
    between 2 A B --fail-on slow
    refused "noisy, undecided, missing"
    between 2 A B --paths ../other
    refused "inside the repository"
    between 2 A B -k tile_cnt=8
    refused "only model and llk"
    between 2 A B -k a=1 -k b=2
    refused "given twice"
}

@test "an unknown key is an error with its line" {
    echo "    timout: 10m" >>.sweepdiff.yml
    between 2 A B
    refused ".sweepdiff.yml" "line 7: unknown key 'timout'" "did you mean 'timeout'?"
}

@test "under --json an error is the one object on stdout" {
    between 2 A nowhere --json
    json '[.schema_version, .verdict, (.error | contains("nowhere"))]' '[1,"error",true]'
    expect 2 sweepdiff compare --no-such-flag --json
    json .verdict error
}

@test "one commit on both sides is no verdict" {
    expect 2 sweepdiff compare bench
    refused "both sides are the same commit" "--baseline HEAD~1"
}

@test "outside a repository the error says so" {
    cd "$TMPDIR"
    expect 2 sweepdiff compare bench
    refused "repository"
}

@test "a path that matches nothing at either commit is a typo, not a pass" {
    between 2 A B --paths bench,scr
    refused "'scr'" "matches nothing"
    mkdir scr && touch scr/file
    commit "Add it" C
    between 0 A C --paths bench,scr
}

@test "a failed build shows the end of its log and the log's path" {
    between 2 A B --build 'seq 100; grep -q A bench/name || { echo "no luck" >&2; exit 7; }'
    refused "the build of 'bench' failed at $(git rev-parse --short=12 B)" "status 7" "| no luck"
    same "$(wc -l <"$(sed -n 's/^ *log: *//p' <<<"$stderr")")" 101
    same "$(events run)" ""
}

@test "a missing command is exit 2" {
    between 2 A B --run ./no-such-bench
    refused "status 127" "No such file"
}

@test "a run that crashes halfway through a pipe is not stored" {
    between 2 A B --run "{ bench/run; kill -SEGV \$BASHPID; } | cat"
    refused "the run of 'bench' failed"
    nothing_is_stored
}

@test "a run without a result is an error" {
    between 2 A B --run true
    refused "gave no result" "--time"
    between 2 A B --run 'echo hello'
    refused "no usable result"
    between 2 A B --run 'bench/run | head -n 1'
    refused
    nothing_is_stored
}

@test "a run past its timeout is ended with its whole process group" {
    between 2 A B --timeout 1s --run "sleep 600 & echo \$! >'$PWD/../sleeper'; wait"
    refused "timeout of 1s"
    wait_until_gone "$(cat ../sleeper)"
}

@test "a failure loses no finished run" {
    script="[ \$(grep -c run '$EVENTS') != \"\${FAIL_AT:-}\" ]; bench/run"
    FAIL_AT=4 between 2 A B --run "$script"
    between 0 A B --run "$script" --json
    json '[.sweeps.reused, .sweeps.measured]' '[4,2]'
}

@test "a cut-off result is an error, and spoils no later comparison" {
    script="bench/run >all; if [ \$(grep -c run '$EVENTS') = \"\${CUT_AT:-}\" ]; then head -n 2 all; else cat all; fi"
    for cut in 1 3; do
        rm -rf "$SWEEPDIFF_HOME"
        : >"$EVENTS"
        CUT_AT=$cut between 2 A B --run "$script"
        refused "do not hold the same points" "tile_cnt=16"
        between 0 A B --run "$script" --json
        json '.counts | [.compared, .new]' '[2,0]'
    done
}

@test "no point in common is no verdict" {
    sed -i 's/TILE_LOOP/LOOP/' bench/run
    commit "Rename the marker" C
    between 2 A C
    refused "no point in common" "marker=TILE_LOOP" "marker=LOOP" "--alias"
    between 0 A C --alias TILE_LOOP=LOOP
}

@test "a filter that matches nothing is no verdict" {
    between 2 A B --run-types PACK_ISOLATE
    refused "PACK_ISOLATE" "the results have L1_TO_L1"
}

@test "a report folder that cannot be made is known before measuring" {
    touch ../file
    between 2 A B --out-dir ../file/reports
    refused "cannot make the folder"
    same "$(cat "$EVENTS")" ""
}

@test "a driver that is not there is named with its line" {
    git init -q .
    printf 'tests:\n  a:\n    driver: card\n' >.sweepdiff.yml
    expect 2 sweepdiff list
    stderr_has "line 3: driver: 'card' is not a driver" "command, model, llk"
}
