#!/usr/bin/env bats
# Which LLK modules and reports are found, and for which chip.

load ../../support/helpers
load ../../support/llk

setup() {
    llk_quick_setup
}

@test "a module in any folder is measured, named with or without the folder" {
    tt_metal
    module perf_wide accuracy/test_sfpu
    module perf_wide deep/er/perf_deep
    module perf_wide deep/perf_add
    module perf_wide helpers/perf_schema
    module perf_wide one/test_twin
    module perf_wide other/test_twin
    commit "Add modules" all
    slow_down
    expect 0 sweepdiff list
    stdout_has perf_deep deep/perf_add
    neither_has perf_schema

    local entry name
    for entry in test_sfpu accuracy/test_sfpu; do
        printf 'tests:\n  %s:\n    driver: llk\n' $entry test_twin | sed 4d >.sweepdiff.yml
        for name in test_sfpu accuracy/test_sfpu "$LLK/tests/python_tests/accuracy/test_sfpu.py"; do
            expect 0 sweepdiff wormhole "$name" --baseline all --dry-run --json
            json .test $entry
        done
    done
    expect 0 sweepdiff wormhole deep/perf_add.py --baseline all --dry-run --json
    json .test deep/perf_add
    expect 2 sweepdiff wormhole test_twin --baseline all
    stderr_has "several modules are called" one/test_twin.py other/test_twin.py

    expect 0 sweepdiff sweep wormhole test_sfpu --json -- --mode perf
    json .rows 6
    [[ -f perf_data/latest/test_sfpu/test_sfpu.csv ]]
    [[ $(tail -n 1 "$CARD/commands") == *" ./accuracy/test_sfpu.py --mode perf" ]]
}

@test "the reports that a fused test writes under its cases' names are one result" {
    tt_llk flat-results
    module perf_fused
    expect 0 sweepdiff sweep wormhole perf_fused
    neither_has TEXT_SIZE
    same "$(cut -d , -f 1-4 perf_data/latest/perf_fused/perf_fused.csv | tail -n +2 | xargs)" \
        "add_fused_test,2,TILE_LOOP,200 mul_fused_test,4,TILE_LOOP,400"
}

@test "CHIP_ARCH names the chip, unless an argument or the configuration does" {
    tt_metal
    slow_down
    arch_is() {
        expect 0 sweepdiff compare "${@:2}" --baseline old --dry-run --json
        json .arch "$1"
    }
    CHIP_ARCH='' arch_is wormhole perf_add
    CHIP_ARCH=Blackhole arch_is blackhole perf_add
    CHIP_ARCH=blackhole arch_is quasar quasar perf_add
    CHIP_ARCH=grayskull expect 2 sweepdiff compare perf_add --baseline old
    stderr_has "cannot use CHIP_ARCH=grayskull"

    sweepdiff init
    commit "Add the model's sweeps"
    git tag -f old
    git commit -q --allow-empty -m Nothing
    CHIP_ARCH=blackhole arch_is blackhole perf_matmul
    echo 'arch: wormhole' >.sweepdiff.yml
    CHIP_ARCH=blackhole arch_is wormhole perf_add
    CHIP_ARCH=blackhole arch_is wormhole perf_matmul
}

@test "on Quasar the counter options give a timing report without counter columns" {
    tt_metal
    expect 0 sweepdiff sweep quasar perf_add --dump-perf-counters --json
    json .counters_report null
    stderr_has "Quasar has no hardware counters"
    # tt-llk's harness does not know the options.
    [[ $(<"$CARD/commands") != *-counters* ]]
    same "$(head -n 1 perf_data/latest/perf_add/perf_add.csv)" \
        "test_module,tile_cnt,marker,mean(L1_TO_L1),mean(MATH_ISOLATE)"
}

@test "raw counters are asked for by the name that the harness has for them" {
    tt_metal
    sed -i s/--dump-perf-counters/--dump-csv-counters/ "$LLK/tests/python_tests/conftest.py"
    expect 0 sweepdiff sweep wormhole perf_add --dump-perf-counters
    [[ -s perf_data/latest/perf_add/perf_add.counters.csv ]]
}
