#!/usr/bin/env bats
# What the llk driver does with a suspect: confirming it, moving its code, and reading the counters.

load ../../support/helpers
load ../../support/llk

setup() {
    llk_quick_setup
    export VARIANTS=4
}

# zone PLACE ID: a program that opens a zone, whose id the profiler makes from its place.
zone() {
    printf '.data\n.asciz "LLK_PROFILER:%s:TILE_LOOP"\n.text\nlui a0, 0xa%s\n' "$1" "$2"
}

# wide [TRAIT...]: commits, as `old`, perf_wide and a program for each thread.
wide() {
    tt_metal compiles-once "$@"
    module perf_wide
    zone a.cpp:7 9784 | tee "$LLK"/{unpack,math,pack}.s >/dev/null
    commit "Add a module"
    git tag -f old
}

# slower COST...: commits further costs of the kernel.
slower() {
    kernel "90 $*"
    commit "Slow some variants down"
}

# gate STATUS [ARGUMENT...]
gate() {
    expect "$1" sweepdiff wormhole perf_wide --baseline old "${@:2}"
}

@test "a suspect is confirmed and explained by its case alone, and a replay runs nothing" {
    wide
    echo nop >>"$LLK/unpack.s"
    zone b.cpp:9 8797 >"$LLK/pack.s"
    slower 3:always:50
    gate 1 --json
    json '[.counts.regressions, .counts.compared]' '[1,8]'
    json '.points[0] | [.baseline_runs, .current_runs]' '[[300,300,300,300,300],[450,450,450,450,450]]'
    # Three whole pairs, two that confirm, one for the loops' code and one with counters.
    runs_were "1234 1234 1234 1234 1234 1234 3 3 3 3 3 3 3 3"
    same "$(sort -u "$CARD/events" | xargs)" "build run"
    json '.placement[0].same_loop_code' '["math","pack"]'
    json '.explanations[0].stage' unpack

    rm "$CARD/events"
    gate 1
    stdout_has "Why, by the card's counters" "the loop code is identical on both sides in math and pack" \
        "unpack issues 25 more coprocessor instructions a tile; math waits for SrcA 82% of the time, was 73%"
    [[ ! -e $CARD/events ]]
    gate 0 --iterations 5 --dry-run --json
    json '[.sweeps.reused, .sweeps.planned]' '[6,4]'

    # Stored runs still tell which case gave which row.
    rm "$CARD/cases"
    gate 1 --max-iterations 4 --no-explain
    runs_were "3 3"
}

@test "a slowdown that shows only after another case is confirmed by whole runs" {
    wide
    slower 3:warm:50
    gate 1 --no-explain --max-iterations 4 --json
    json '.points[0].current_runs' '[450,450,450,450]'
    runs_were "1234 1234 1234 1234 1234 1234 3 3 3 3 3 3 3 3 1234 1234"
    stderr_has "does not show when its case runs without the others"
}

@test "when one side's rows have no known case, both run whole; failed counters are a note" {
    wide no-raw-counters
    traits compiles-once hides-rows
    slower 3:always:50
    gate 1 --max-iterations 4 --json
    same "$(cut -d ' ' -f 1 "$CARD/cases" | uniq -c | awk '{ print $1 }' | sort -u)" 4
    json '[.counts.regressions, .explanations]' '[1,[]]'
    stderr_has "the verdict stands, but explaining it failed"
}

@test "when a case does not run alone on one side, the other side's narrowed run is dropped too" {
    wide
    # The first confirming pair starts with the current side.
    sed -i 's/^    PerfConfig(tiles)/    if tiles > 1 and not (PerfConfig.is_warm or PerfConfig.producer):\n        return\n&/' \
        "$LLK/tests/python_tests/perf_wide.py"
    commit "Need an earlier case"
    git tag -f old
    module perf_wide
    slower 3:always:50
    gate 1 --no-explain --max-iterations 4 --json
    same "$(tail -n 9 "$CARD/cases" | cut -d ' ' -f 2 | xargs)" "3 1 2 3 4 1 2 3 4"
    json .sweeps.measured 8
    stderr_has "do not work without the others"
}

@test "an effect of placement is reported apart, and a slowdown that holds at the offsets fails" {
    wide hashes-loops
    sed -i 's/shift = "0".*/shift = os.environ.get("LLK_CODE_SHIFT", "0")/' \
        "$LLK/tests/python_tests/helpers/test_config.py"
    share_a_kernel perf_wide
    kernel "90 2:4:20 3:4:20"
    commit "Let the harness move code"
    git tag -f old
    echo nop >>"$LLK/math.s"
    slower 2:0:20 3:0:20 3:always:10
    gate 1 --no-explain --max-iterations 4 --json
    json '[.points[] | [.status, .configuration.tile_cnt]]' '[["regression","3"],["placement","2"]]'
    json '.placement[1] | [.same_loop_code, [.offsets[] | [.bytes, .baseline, .current]]]' \
        '[["unpack","pack"],[[0,200,240],[4,240,200],[24,200,200],[44,200,200],[60,200,200]]]'
    same "$(tail -n +25 "$CARD/cases" | cut -d ' ' -f 2 | sort -u | xargs)" "2 3"
    same "$(sort -u "$CARD/events" | xargs)" "build run"

    rm "$CARD/events"
    gate 0 --no-explain --max-iterations 4 --accept 'perf_wide tile_cnt=3 50%'
    stdout_has "1 of 8 slower only by code placement" "Placement (slower only where the code now sits)" \
        "placement: +20.00%, -16.67%," "with the code moved by 0, 4, 24, 44, 60 bytes"
    neither_has "was not moved"
    [[ ! -e $CARD/events ]]

    # What does not move the code says so.
    expect 1 sweepdiff history wormhole perf_wide --range old..HEAD --iterations 1
    stderr_has "was not moved to other offsets"
}

@test "a case's loop is the same only if it is in all its kernels, and a group is no part of its name" {
    mkdir perf_data
    # hashes NODE FIRST SECOND
    hashes() {
        printf '%s\n' nodeid,window_thread,window_run_type,window_hash "$1,math,L1_TO_L1,"{"$2","$3"}
    }
    hashes 'm.py::t[0]@group' aa cc >perf_data/0.windowhash
    hashes 'm.py::t[1]' aa cc >perf_data/1.windowhash
    hashes 'm.py::t[2@x]' bb cc >perf_data/2.windowhash
    hashes 'm.py::t[2@y]' no-window cc >perf_data/3.windowhash
    LLK_HOME=. SWEEPDIFF_SESSION=. PYTHONPATH=$SOURCE_DIR/lib/drivers/llk /usr/bin/python3 -B -c '
from plugin import loop_hashes, number_of
found = loop_hashes()
a, b, c, d = (found[number_of(b"m.py::t[%s]" % case)] for case in (b"0", b"1", b"2@x", b"2@y"))
assert a == b != c and c and not d, found'
}
