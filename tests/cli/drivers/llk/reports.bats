#!/usr/bin/env bats
# LLK reports against what pytest says of the module.

load ../../support/helpers
load ../../support/llk

setup() {
    llk_quick_setup
    tt_metal
}

# findings TEXT: the last command's, but for the markers and sizes that the miniature never has.
findings() {
    same "$(jq -r '.findings[] | select(.message | test("no (INIT|KERNEL) rows|TEXT_SIZE") | not) |
        "\(.check) \(.severity): \(.message | split("; likely")[0])"' <<<"$output")" "$1"
}

@test "a shard is marked as narrowed, whether --splits is an argument or in PYTEST_ADDOPTS" {
    module perf_wide
    local narrowed="row-count warning: the report covers part of the sweep"
    expect 0 sweepdiff sweep wormhole perf_wide --json -- --splits 2 --group 2
    json .rows 3
    findings "$narrowed"
    expect 0 sweepdiff validate perf_data/latest/perf_wide/perf_wide.csv --json
    findings "$narrowed"
    PYTEST_ADDOPTS+=" --splits=3" expect 0 sweepdiff sweep wormhole perf_wide --json
    findings "$narrowed"
}

@test "two test functions with different columns are one finding" {
    module perf_mixed
    expect 0 sweepdiff sweep wormhole perf_mixed --json
    json '[.findings[] | select(.severity == "error") | .check]' '["schema"]'
    stdout_has "2 different sets of columns, since only some have 'dimension', 'fidelity', 'pool'" \
        "two test functions"
}

@test "the rows are reconciled with the cases that pytest selected and skipped" {
    module perf_odd
    CONSUMER_JOBS=1 expect 0 sweepdiff sweep wormhole perf_odd --json
    same "$(jq -c .cases perf_data/latest/perf_odd/provenance.json)" \
        '{"selected":5,"skipped":1,"reported":3,"silent":1,"shared_rows":1}'
    stdout_has "1 of the 4 cases that passed gave no row" "1 key came from more than one pytest case"

    echo abort >"$CARD/faults"
    expect 0 sweepdiff sweep wormhole perf_add --json
    json .verdict suspect
    expect 1 sweepdiff validate perf_data/latest/perf_add/perf_add.csv --json
    findings "row-count error: pytest selected 2 cases and skipped 0, which leaves 2 variants of 1 marker, or 2 rows; the rows of 1 are missing"
    json '.reports[0].not_checked' '{}'
}

@test "a report that the harness wrote is held against the module, which is listed but not built" {
    module perf_odd
    share_a_kernel perf_odd
    local folder=$LLK/perf_data/perf_odd before
    local file=$LLK/tests/python_tests/perf_odd.py
    mkdir -p "$folder"
    printf '%s\n' 'tile_cnt,marker,mean(L1_TO_L1),mean(MATH_ISOLATE)' 3,TILE_LOOP,300,50 \
        4,TILE_LOOP,400,50 >"$folder/perf_odd.csv"
    head -n 2 "$folder/perf_odd.csv" >cut.csv
    echo 'not C' >"$LLK/kernel.c"
    before=$(fingerprint .)
    expect 0 sweepdiff validate "$folder" --json
    json '.reports[0].not_checked' '{}'
    expect 1 sweepdiff validate cut.csv --definition perf_odd --json
    findings "row-count error: pytest collects 5 cases from $file and skips 2, which leaves 2 variants of 1 marker, or 2 rows; the report has 1"
    same "$(fingerprint .)" "$before"
    same "$(sort -u "$CARD/events")" build

    sed -i 's/min(tiles, 4)/&, __import__("perf_mixed").Multiply("LoFi")/' "$file"
    module perf_mixed
    expect 1 sweepdiff validate "$folder" --json
    findings "freshness error: the report lacks these axes of $file: fidelity"

    : >"$CARD/boards"
    expect 0 sweepdiff validate "$folder"
    stdout_has "cannot tell which card is attached"
}

@test "the audit lists what the functional test checks and the perf module never times" {
    expect 2 sweepdiff validate --audit wormhole perf_add
    stderr_has "there is no test_add.py" "--audit perf_add test_<op>"
    module test_add
    expect 0 sweepdiff validate --audit wormhole perf_add --json
    json .unmeasured '{"tiles":["1","8"]}'
    json '.unswept | [.fidelity, ."formats.output"]' '[["LoFi","HiFi4"],["Int32"]]'
    module test_add other/test_sum
    expect 0 sweepdiff validate --audit perf_add test_sum
    stdout_has "these values of test_sum.py are checked, but never timed" "1, 8"
}
