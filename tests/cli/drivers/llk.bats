#!/usr/bin/env bats
# The llk driver, with real pytest and xdist on the miniature harness in fixtures/llk.
# shellcheck disable=SC2030,SC2031 # each test is its own process, and exports for itself

load ../support/helpers
load ../support/llk

setup() {
    llk_setup
}

@test "tt-metal: a slowdown is caught across both output layouts, with one build a side" {
    tt_metal flat-results
    traits
    slow_down
    local before
    before=$(fingerprint .)
    PRODUCER_JOBS=2 CONSUMER_JOBS=2 compare 1 --iterations 2
    json .counts.regressions 2
    cycles_are "200>300 400>600"
    same "$(sort "$CARD/events" | xargs)" "build build run run run run"
    same "$(fingerprint .)" "$before"
}

@test "tt-llk ignores RUNNER_TEMP, yet each side and its workers get a private build folder" {
    tt_llk
    slow_down
    PRODUCER_JOBS=2 CONSUMER_JOBS=2 compare 1 --iterations 2
    cycles_are "200>300 400>600"
    same "$(grep -c build "$CARD/events")" 2
    [[ ! -e $CARD/shared-build ]]
    neither_has "rebuilt"
}

@test "a build folder that cannot be moved is rebuilt before every run, with a note" {
    tt_llk fixed-folder
    slow_down
    compare 1 --iterations 2
    cycles_are "200>300 400>600"
    stderr_has "rebuilt before every run"
    same "$(tail -n 6 "$CARD/events" | xargs)" "build run build run build run"
}

@test "the other side's kernel, left in a shared folder, is never measured" {
    tt_llk fixed-folder never-wipes
    slow_down
    compare 2
    stdout_has "shared-build/2.elf comes from another build"
}

@test "pytest gets the harness's arguments and variables, then -k and the user's own" {
    tt_metal
    slow_down
    unset PRODUCER_JOBS CONSUMER_JOBS
    compare 1 --speed-of-light -k 'not small' --run-types L1_TO_L1 -- --mode perf -n 0
    cycles_are "400>600"
    local start="-p sweepdiff_llk -q --override-ini=log_cli=false"
    local end="-m perf --speed-of-light -k not small ./perf_add.py --mode perf -n 0"
    same "$(sort -u "$CARD/commands")" "$start --compile-consumer -n 15 $end
$start --compile-producer -n 10 $end"
    [[ $(tail -n 1 "$CARD/variables") == "wormhole $SWEEPDIFF_HOME/"*"/tt_metal/tt-llk L1_TO_L1 1" ]]
}

@test "runs are reused only under the same workers, arguments and harness variables" {
    tt_metal
    slow_down
    compare 1
    TT_METAL_HOME=/elsewhere RESET_BETWEEN_RUNS=1 compare 0 --dry-run
    json .sweeps.planned 0

    local change
    for change in CONSUMER_JOBS=3 TT_LLK_DISABLE_ASSERTS=0 LLK_PERF_RUN_TYPES=L1_TO_L1 \
        TT_METAL_DISABLE_SFPLOADMACRO=1 PYTEST_ADDOPTS=--mode=perf; do
        expect 0 env "$change" sweepdiff wormhole perf_add --baseline old --iterations 1 --json --dry-run
        json .sweeps.planned 2
    done
    for change in --speed-of-light "-k small" "--run-types L1_TO_L1" "-- --mode perf"; do
        # shellcheck disable=SC2086 # some are several words
        compare 0 --dry-run $change
        json .sweeps.planned 2
    done
    compare 1 --run-types all
    json '[.sweeps.measured, .counts.compared]' '[0,4]'
    echo 'fingerprint: tt-smi -ls' >.sweepdiff.yml
    compare 0 --dry-run
    json .sweeps.planned 2
}

@test "asserts stay on for both sides when only one harness could turn them off" {
    tt_metal
    echo "# TT_LLK_DISABLE_ASSERTS" >>"$LLK/tests/python_tests/helpers/test_config.py"
    slow_down
    compare 1
    stderr_has "all keep their asserts"
    same "$(awk '{ print $NF }' "$CARD/variables" | sort -u)" 0
}

@test "arguments and settings that would spoil a sweep are refused before anything runs" {
    tt_metal
    slow_down
    local argument
    for argument in -x -svx --exitfirst --maxfail=2 --lf --coverage --compile-consumer; do
        compare 2 -- "$argument"
        stdout_has "pytest cannot be given $argument"
    done
    PYTEST_ADDOPTS="-v -x" compare 2
    stdout_has "pytest cannot be given -x"
    CONSUMER_JOBS=many compare 2
    stdout_has "CONSUMER_JOBS=many"
    expect 2 sweepdiff compare perf_add --baseline old --arch grayskull
    stderr_has "no arch 'grayskull'"
    printf 'tests:\n  perf_add:\n    driver: llk\n    build: make\n' >.sweepdiff.yml
    compare 2
    stdout_has "'perf_add' cannot have 'build'"
    [[ ! -e $CARD/events ]]
}

@test "the arch comes from tt-smi when none is named" {
    tt_metal
    slow_down
    echo '| 0 | Blackhole | p150b |' >"$CARD/boards"
    expect 1 sweepdiff compare perf_add --baseline old --iterations 1
    same "$(cut -d ' ' -f 1 "$CARD/variables" | sort -u)" blackhole

    echo '| 1 | Wormhole | n150 L |' >>"$CARD/boards"
    expect 2 sweepdiff compare perf_add --baseline old
    stderr_has "both a Wormhole and a Blackhole" "name it before the test"
    : >"$CARD/boards"
    expect 2 sweepdiff compare perf_add --baseline old
    stderr_has "lists no Wormhole or Blackhole"
    rm "$CARD/boards"
    expect 2 sweepdiff compare perf_add --baseline old
    stderr_has "'tt-smi -ls' failed"
}

@test "list shows the perf modules, Quasar's too, and none in another project" {
    mkdir -p tests/python_tests
    touch tests/python_tests/{conftest,perf_other}.py
    commit "Look a little like tt-llk"
    run sweepdiff list
    [[ $output != *perf_other* ]]

    tt_metal
    mkdir "$LLK/tests/python_tests/quasar"
    touch "$LLK"/tests/python_tests/{quasar/perf_pack_quasar.py,test_add.py,perf_notes.md}
    commit "Add modules"
    expect 0 sweepdiff list
    stdout_has perf_add perf_pack_quasar
    neither_has test_add perf_notes perf_other
}

@test "a module may be typed as a path, and one not named perf_* runs with driver: llk" {
    tt_metal
    cp "$LLK"/tests/python_tests/{perf_add,test_sfpu}.py
    commit "Add a module" both
    slow_down
    expect 0 sweepdiff wormhole "$LLK/tests/python_tests/perf_add.py" --baseline both --dry-run
    printf 'tests:\n  test_sfpu:\n    driver: llk\n  test_gone:\n    driver: llk\n' >.sweepdiff.yml
    expect 1 sweepdiff wormhole test_sfpu --baseline both --iterations 1
    expect 2 sweepdiff wormhole test_sfpu --baseline old
    stderr_has "does not exist at"
    expect 2 sweepdiff wormhole test_gone --baseline old
    stderr_has "test_gone.py' does not exist at any commit"
}

@test "a Quasar module runs only as quasar, and its tracked headers come from each commit" {
    tt_llk
    local headers=tests/hw_specific/quasar/inc
    mkdir tests/python_tests/quasar
    cp tests/python_tests/{perf_add,quasar/perf_add_quasar}.py
    overhead $headers 10
    echo '#include "downloaded.h"' >>$headers/tensix.h
    echo 1000 >$headers/downloaded.h
    git add -f $headers/tensix.h
    commit "Add Quasar" quasar
    sed -i 's/10/510/' $headers/tensix.h
    commit "Slow the header down"
    expect 1 sweepdiff quasar perf_add_quasar --baseline quasar --iterations 1 --json
    cycles_are "2200>3200 4400>6400"
    expect 2 sweepdiff wormhole perf_add_quasar --baseline quasar
    stderr_has "it is a Quasar module"
    expect 0 sweepdiff compare --all --baseline quasar --dry-run
    stdout_has perf_add
    neither_has perf_add_quasar
}

@test "tt-llk: both sides get the user's headers, whose absence names the set-up script" {
    tt_llk
    slow_down
    compare 1
    overhead tests/hw_specific/wormhole/inc 60
    compare 1
    cycles_are "300>400 600>800"
    rm -r tests/hw_specific
    compare 2
    stdout_has "tensix.h: No such file"
    expect 2 sweepdiff wormhole perf_add --baseline old
    stderr_has "CHIP_ARCH=wormhole ./tests/setup_testing_env.sh"
}

@test "tt-metal: only a change inside the sparse paths is measured" {
    tt_metal
    echo changed >models/c.py
    commit "Change a model"
    compare 0
    [[ ! -e $CARD/events ]]
    overhead tt_metal/hw/inc 60
    git rm -rq tt_metal/hostdevcommon
    commit "Slow a header down"
    compare 1
    cycles_are "200>300 400>600"
    stderr_has tt_metal/hostdevcommon
}

@test "a header outside the sparse paths names SPARSE_PATHS, which then brings it in" {
    tt_metal
    mkdir tt_metal/extra
    git mv tt_metal/hw/inc/tensix.h tt_metal/extra
    slow_down
    expect 2 sweepdiff wormhole perf_add --baseline old
    stderr_has "tensix.h: No such file" "SPARSE_PATHS="
    SPARSE_PATHS='' compare 1
    SPARSE_PATHS="tt_metal/hw tt_metal/extra/" compare 1
    cycles_are "200>300 400>600"
    SPARSE_PATHS="tt_metal/hw tt_metal/extar" compare 2
    stdout_has tt_metal/extar
}

@test "the user's sfpi is linked when it matches; another is fetched once, without hooks or headers" {
    tt_llk
    echo sfpi_version=7.2.0 >tests/sfpi-version
    slow_down
    local before
    before=$(fingerprint .)
    compare 1
    cycles_are "200>300 400>600"
    same "$(sort -u "$CARD/toolchains")" "$SWEEPDIFF_HOME/sfpi/7.2.0
$PWD/tests/sfpi"
    compare 1 --refresh
    same "$(grep -v -e build -e run "$CARD/events")" "fetch 7.2.0"
    same "$(fingerprint .)" "$before"
}

@test "a failed sfpi download names the version and is tried again" {
    tt_metal
    slow_down
    rm -r "$LLK/tests/sfpi"
    touch "$CARD/offline"
    expect 2 sweepdiff wormhole perf_add --baseline old
    stderr_has "cannot install sfpi 7.1.0" "cannot download sfpi"
    rm "$CARD/offline"
    compare 1
    same "$(grep -c fetch "$CARD/events")" 1
}

@test "a hang names the reset command, stores no partial report, and the same command resumes" {
    tt_metal
    slow_down
    echo none hang >"$CARD/faults"
    expect 2 sweepdiff wormhole perf_add --baseline old --iterations 1
    stderr_has "TENSIX TIMED OUT" "tt-smi -r"
    : >"$CARD/events"
    compare 1
    cycles_are "200>300 400>600"
    same "$(xargs <"$CARD/events")" "build run"
}

@test "RESET_BETWEEN_RUNS retries a hang once, without what the dead run left behind" {
    tt_metal
    slow_down
    export RESET_BETWEEN_RUNS=1
    echo crash >"$CARD/faults"
    compare 1
    json '[.counts.compared, .counts.missing]' '[4,0]'
    same "$(grep -v build "$CARD/events" | xargs)" "reset run reset run reset run"

    echo hang hang >"$CARD/faults"
    compare 2 --refresh
    stdout_has "and again after a reset"
}

@test "a run that reports nothing is no perf CSV, even after a run that did" {
    tt_metal flat-results
    slow_down
    echo none none silence >"$CARD/faults"
    expect 2 sweepdiff wormhole perf_add --baseline old --iterations 2
    stderr_has "no perf CSV" "perf marker"
    expect 2 sweepdiff wormhole perf_add --baseline old -k nothing
    stderr_has "no perf CSV" "check -k"
}

@test "an option that pytest rejects is named, with its reason" {
    tt_metal no-speed-of-light
    traits
    slow_down
    expect 2 sweepdiff wormhole perf_add --baseline old --speed-of-light
    stderr_has "older than --speed-of-light"
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 expect 2 sweepdiff wormhole perf_add --baseline old
    stderr_has "install pytest-xdist"
}

@test "a package that the harness lacks names its requirements" {
    tt_metal
    echo "import ttexalens_absent" >>"$LLK/tests/python_tests/conftest.py"
    slow_down
    expect 2 sweepdiff wormhole perf_add --baseline old
    stderr_has "no module named 'ttexalens_absent'" "tt_metal/tt-llk/tests/requirements.txt"
}

@test "a sweep hands the counter options to both phases, and keeps both of their reports" {
    tt_metal
    expect 0 sweepdiff sweep wormhole perf_add --dump-perf-counters --json
    same "$(grep -c -e '--enable-perf-counters --dump-perf-counters' "$CARD/commands")" 2
    same "$(tail -1 perf_data/latest/perf_add/perf_add.csv)" perf_add,4,TILE_LOOP,40
    [[ $(tail -1 "$(jq -r .counters_report <<<"$output")") == *TILE_LOOP,4,10,* ]]
}
