#!/usr/bin/env bats
# validate, on reports with one fault planted in each.
# shellcheck disable=SC2030,SC2031 # each test is its own process

load ../../support/helpers

MEANS='mean(L1_TO_L1),mean(UNPACK_ISOLATE),mean(MATH_ISOLATE),mean(PACK_ISOLATE)'
MEANS+=',mean(L1_CONGESTION[UNPACK]),mean(L1_CONGESTION[PACK])'
SIZES='TEXT_SIZE(L1_TO_L1),TEXT_SIZE(UNPACK_ISOLATE),TEXT_SIZE(MATH_ISOLATE),TEXT_SIZE(PACK_ISOLATE)'
FAST='43 33 20 30 36 34'
WIDE='128 128 32 64 128 64'

setup() {
    isolate
    mkdir perf_op
    REPORT=perf_op/perf_op.csv
    report format "Float16 $FAST" "Float32 $WIDE" "Int32 $WIDE"
}

# report AXIS "VALUE CYCLES..."...: a variant for each, of 32 tiles, with the cycles a tile of MEANS.
# Variant N has its INIT on line 3N-1, its KERNEL on line 3N and its TILE_LOOP on line 3N+1.
report() {
    echo "$1,speed_of_light,loop_factor,tile_cnt,marker,$MEANS,$SIZES" >"$REPORT"
    printf '%s\n' "${@:2}" | awk '{
        split("INIT KERNEL TILE_LOOP", markers)
        for (m = 1; m <= 3; m++) {
            printf "%s,False,4,8,%s", $1, markers[m]
            for (i = 2; i <= 7; i++)
                printf ",%s", $i == "-" ? "" : m == 1 ? 300 : $i * 32 + (m == 2) * 400
            print ",900,300,300,300"
        }
    }' >>"$REPORT"
}

drop_column() {
    cut -d, --complement -f "$1" "$REPORT" >shorter && mv shorter "$REPORT"
}

# finds STATUS "CHECK SEVERITY,..." [ARG...]: exactly these kinds of finding.
finds() {
    expect "$1" sweepdiff validate --json "$REPORT" "${@:3}"
    json '[.findings[] | "\(.check) \(.severity)"] | unique | join(",")' "$2"
}

define() {
    git init -q
    mkdir -p sweeps/perf_op
    printf 'run_types: [L1_TO_L1]\nloop_factor: 4\naxes:\n  tile_cnt: [8]\n' >sweeps/perf_op/sweep.yml
    printf '%s\n' "$@" >>sweeps/perf_op/sweep.yml
}

@test "the real reports of a Blackhole card pass without a finding" {
    need_shared_data
    expect 0 sweepdiff validate --json "$SHARED_DATA/blackhole-gate/current"
    json '[.verdict, .findings, [.reports[].rows]]' '["pass",[],[54,6,36,12]]'
}

@test "tiles of 64 or 128 cycles, and totals of 2048 or 4096, are healthy" {
    grep -q ',TILE_LOOP,4096,4096,1024,2048,' "$REPORT"
    finds 0 ''
}

@test "checks say when they lack the sweep's definition" {
    expect 0 sweepdiff validate "$REPORT"
    stdout_has "PASS  $REPORT: a timing report of 9 rows" "there is no sweeps/perf_op/sweep.yml"
    finds 0 ''
    json '.reports[0].not_checked | keys' '["completeness","freshness","row-count"]'
    define '  format: [Float16, Float32, Int32]'
    finds 0 ''
    json '.reports[0].not_checked' '{}'
}

@test "a parameter that some variants lack is a schema error with rows, cause and next step" {
    sed -i '5,7s/^Float32//' "$REPORT"
    expect 1 sweepdiff validate "$REPORT"
    stdout_has FAIL "schema error: 'format'" "lines 5, 6, 7" "likely cause: a parameter is None" "next:"
    finds 1 'schema error'
    json '.findings[0].lines' '[5,6,7]'
}

@test "mixed speed-of-light rows and a ragged line are schema errors" {
    sed -i '8,10s/False/True/' "$REPORT"
    finds 1 'schema error'
    json '.findings[0].lines' '[8,9,10]'
    truncate -s -9 "$REPORT"
    finds 1 'schema error'
    stdout_has "line 10 has 13 cells"
}

@test "a missing marker, a missing variant and no rows at all fail the row count" {
    sed -i 7d "$REPORT"
    finds 1 'row-count error'
    stdout_has "TILE_LOOP row is missing for 1 of 3 variants" format=Float32
    sed -i 5,6d "$REPORT"
    finds 0 ''
    define '  format: [Float16, Float32, Int32]'
    finds 1 'row-count error'
    stdout_has "no rows for 1 of the 3 variants" format=Float32
    sed -i '2,$d' "$REPORT"
    finds 1 'row-count error'
}

@test "a variant that the sweep excludes on some chip is not missing" {
    define '  format: [Float16, Float32, Int32, Bfp8]' 'exclude:' '  - {format: Bfp8, arch: quasar}'
    finds 0 ''
}

@test "a repeated key fails, and says whether its values differ" {
    line=$(sed -n 4p "$REPORT")
    echo "${line/,4,8,/,4.0,8.0,}" >>"$REPORT"
    finds 1 'duplicates error'
    stdout_has "the same values on lines 4, 11"
    sed -i '$s/1376/1380/' "$REPORT"
    finds 1 'duplicates error'
    stdout_has "different values" "not a column"
}

@test "a tile near 2048, 4096 or 8192 cycles is a handshake that times out" {
    for cycles in 1990 2090 4096 8250; do
        report format "Float16 $FAST" "Float32 $WIDE" "Int32 $cycles 128 32 64 128 64"
        finds 1 'plausibility error'
        json '[.findings[].lines] | unique' '[[10]]'
        stdout_has "near the power of two"
    done
}

@test "a wait that times out is found on top of a wide tile's work" {
    report format "Float32 2176 2176 2080 2112 2176 2112"
    finds 1 'plausibility error'
    stdout_has "mean(L1_TO_L1) is 2176.0 cycles a tile"
}

@test "totals that stay near 2048 whatever the work are one wait that timed out" {
    cp "$REPORT" healthy
    awk -F, -v OFS=, 'NR > 1 { for (i = 6; i <= 11; i++) $i = 2048 + ($5 == "KERNEL") * 9 } 1' \
        healthy >"$REPORT"
    finds 1 'plausibility error'
    stdout_has "near the power of two 2048, for INIT too"

    awk -F, -v OFS=, '$5 == "TILE_LOOP" { for (i = 6; i <= 11; i++) $i = 2050 }
        $5 == "KERNEL" { for (i = 6; i <= 11; i++) $i = 2450 } 1' healthy >"$REPORT"
    finds 0 ''
    cp "$REPORT" alike
    drop_column 3,4
    finds 0 'plausibility warning'
    sed '/^Int32/s/,4,8,/,4,16,/' alike >"$REPORT"
    finds 0 'plausibility warning'
    sed -i 's/^Int32/Float32/' "$REPORT"
    finds 1 'plausibility error'
    stdout_has "whatever the number of tiles"
}

@test "a report that was cut in its last cell, or between variants, does not pass unremarked" {
    cp "$REPORT" whole
    head -c -2 whole >"$REPORT"
    finds 0 'row-count warning'
    stdout_has "the last line has no end"
    head -n 7 whole >"$REPORT"
    finds 0 ''
    cp whole perf_op/perf_op.post.csv
    finds 1 'row-count error'
    stdout_has "the report has 6 rows, but perf_op.post.csv beside it has 9"
}

@test "the letter case of the header hides no fault and makes none" {
    report format "Float16 2050 33 20 30 36 34"
    sed -i '1{s/.*/\L&/; s/tile_cnt/Tile Cnt/}' "$REPORT"
    finds 1 'plausibility error'
    stdout_has "is 2050.0 cycles a tile"
}

@test "a per-tile report is not divided again" {
    report format "Float16 64 33 20 30 36 34"
    mv "$REPORT" perf_op/perf_op.post.csv
    REPORT=perf_op/perf_op.post.csv
    finds 1 'plausibility error'
    stdout_has "mean(L1_TO_L1) is 2048.0 cycles a tile"
}

@test "long operations that happen to cost about 2048 do not fail" {
    report mathop "Abs $FAST" "Erf 1500 33 1490 30 36 34" "Pow 2060 33 2050 30 36 34"
    finds 0 ''
    report mathop "Abs $FAST" "Pow 2060 33 2050 30 36 34"
    finds 0 'plausibility warning'
}

@test "without a tile count, a total is not taken for the cost of a tile" {
    drop_column 3,4
    finds 0 ''
    json '.reports[0].not_checked | has("plausibility")' true
}

@test "an isolate far above the pipeline, or congestion far above its isolate, is implausible" {
    report format "Float16 $FAST" "Float32 128 128 900 64 128 64" "Int32 $WIDE"
    finds 1 'plausibility error'
    stdout_has "mean(MATH_ISOLATE) is 900.0 cycles a tile, far above the 128.0 of mean(L1_TO_L1)"
    report format "Float16 $FAST" "Float32 128 128 32 64 128 700" "Int32 $WIDE"
    finds 1 'plausibility error'
    stdout_has "mean(L1_CONGESTION[PACK]) is 700.0" "mean(PACK_ISOLATE)" "line 7"
    report format "Float16 $FAST" "Float32 128 128 160 64 200 140"
    finds 0 ''
}

@test "one healthy variant before slow ones is state left behind, unless its size explains it" {
    slow='700 150 100 150 160 160'
    report format "Float16 $FAST" "Float32 $slow" "Int32 $slow"
    finds 1 'plausibility error'
    json '[.findings[].lines]' '[[7,10]]'
    stdout_has "one healthy variant (format=Float16)"
    report iterations "1 $FAST" "16 $slow" "17 $slow"
    finds 0 ''
}

@test "a few healthy variants before slow ones are state left behind too" {
    slow='700 150 100 150 160 160'
    report block "1 $FAST" "2 $FAST" "3 $slow" "4 $slow" "5 $slow"
    finds 1 'plausibility error'
    json '[.findings[].lines]' '[[10,13,16]]'
    stdout_has "for 2 healthy variants"
    sed -i '1s/^block/mathop/' "$REPORT"
    finds 0 ''
}

@test "each run type has a lower bound, and the pipeline an upper one" {
    while IFS=: read -r cycles message; do
        report format "Float16 $cycles"
        finds 1 'plausibility error'
        stdout_has "$message"
    done <<EOF
10 33 5 5 36 6:33.0 cycles a tile, far above the 10.0 of mean(L1_TO_L1)
43 33 20 30 36 1:far above the 1.0 of mean(L1_CONGESTION[PACK])
500 33 20 30 36 34:far above the 83.0 of all its isolates together
0.5 0.5 0.5 0.5 0.5 0.5:less than one cycle a tile
EOF
    report format "Float16 18 33 20 20 36 24"
    finds 0 'plausibility warning'
}

@test "an isolate of zero was not timed, unless its stage is idle" {
    report unpack_to_dest "False 43 33 0 30 36 34" "True $WIDE"
    finds 1 'plausibility error'
    stdout_has "mean(MATH_ISOLATE) is zero on line 4"
    report unpack_to_dest "False 43 33 0.5 30 36 34" "True 128 128 0 64 128 64"
    finds 0 ''
    report format "Float16 43 33 0 30 36 34"
    finds 0 'plausibility warning'
}

@test "KERNEL holds its loop, and counts and sizes are positive numbers" {
    cp "$REPORT" whole
    while IFS=: read -r edit check message; do
        sed "$edit" whole >"$REPORT"
        finds 1 "$check error"
        stdout_has "$message"
    done <<EOF
3s/1776/1300/:plausibility:less for KERNEL than for the TILE_LOOP inside it on line 3
2,4s/,4,8,/,4,0,/:plausibility:tile_cnt is not a positive number on line 4
2,4s/,4,8,/,x,8,/:plausibility:loop_factor is not a positive number on line 4
2s/,900,/,-5,/;3s/,900,/,x,/:plausibility:not a positive number of bytes on lines 2, 3
2s/,900,/,,/:completeness:TEXT_SIZE(L1_TO_L1) is empty on line 2
EOF
}

@test "a negative or zero time is implausible" {
    sed -i '4s/1376/-5/; 7s/4096/0/' "$REPORT"
    finds 1 'plausibility error'
    stdout_has "negative or not a number on line 4" "is zero on line 7"
}

@test "a new axis, a dropped value and another loop_factor make a report stale" {
    define '  format: [Float16, Float32, Int32]' '  dest_acc: [False]'
    finds 1 'freshness error'
    stdout_has "lacks these axes of sweeps/perf_op/sweep.yml: dest_acc"
    define '  format: [Float16, Float32]'
    finds 1 'freshness error'
    json '.findings[0].lines' '[8,9,10]'
    define '  format: [Float16, Float32, Int32]'
    sed -i 's/loop_factor: 4/loop_factor: 16/' sweeps/perf_op/sweep.yml
    finds 1 'freshness error'
}

@test "another harness's report of the same name meets the definition only on request" {
    define
    finds 0 ''
    stdout_has "has other axes"
    finds 1 'freshness error' --definition perf_op
    expect 2 sweepdiff validate "$REPORT" --definition perf_none
    stderr_has "cannot find the sweep 'perf_none'"
}

@test "a timing report has each run type's mean, and its size but for congestion" {
    cp "$REPORT" whole
    for planted in '8 mean(MATH_ISOLATE)' '11 mean(L1_CONGESTION[PACK])' '12 TEXT_SIZE(L1_TO_L1)'; do
        cp whole "$REPORT"
        drop_column "${planted% *}"
        finds 1 'completeness error'
        stdout_has "there is no column ${planted#* }"
    done
    cp whole "$REPORT"
    drop_column 6,12
    finds 0 ''
    define '  format: [Float16, Float32, Int32]'
    finds 1 'completeness error'
}

@test "an empty math isolate is expected only under unpack-to-dest" {
    report unpack_to_dest "False $FAST" "True 128 128 - 64 128 64"
    finds 0 ''
    report unpack_to_dest "False 43 33 - 30 36 34" "True $WIDE"
    finds 1 'completeness error'
}

@test "a counter report needs no means and no KERNEL rows, and must not have them" {
    printf '%s\n' 'tile_cnt,marker,L1_TO_L1_fpu_utilization_pct,L1_TO_L1_pack_dest_eff_pct' \
        8,INIT,0, 8,TILE_LOOP,61.5, >"$REPORT"
    finds 0 ''
    json '.reports[0].kind' counter
    echo 8,KERNEL,50,1 >>"$REPORT"
    finds 1 'completeness error'
    sed -i '$d; s/61.5/-3/' "$REPORT"
    finds 1 'plausibility error'
    sed -i 's/-3//' "$REPORT"
    finds 1 'completeness error'
}

@test "each raw counter has its cycles, and fits in them" {
    REPORT=perf_op/perf_op.counters.csv
    printf '%s\n' 'tile_cnt,marker,L1_TO_L1_FPU.FPU_COUNTER,L1_TO_L1_FPU.FPU_COUNTER.cycles' \
        8,INIT,0,300 8,TILE_LOOP,2048,4000 >"$REPORT"
    finds 0 ''
    json '.reports[0].kind' raw-counter
    sed -i 's/4000/1000/' "$REPORT"
    finds 0 'plausibility warning'
    drop_column 4
    finds 1 'completeness error'
}

@test "what is no report gives no verdict" {
    echo hello >notes.csv
    mkdir empty
    for where in notes.csv absent.csv empty; do
        expect 2 sweepdiff validate --json "$where"
        json .verdict error
    done
    expect 2 sweepdiff validate
}

@test "the audit lists the values that are checked but never timed" {
    define '  format: [Float16]' 'check_axes:' '  format: [Float16, Int32]' '  tile_cnt: [1, 8, 9]'
    expect 0 sweepdiff validate --audit perf_op
    stdout_has "tile_cnt  1, 9" "format    Int32"
    expect 0 sweepdiff validate --audit quasar perf_op --json
    json .unmeasured '{"tile_cnt":["1","9"],"format":["Int32"]}'
    define
    expect 0 sweepdiff validate --audit perf_op
    stdout_has "every value that is checked is timed too"
}

@test "the audit lists a checked tuple of values that are timed only apart" {
    define '  a, b: [[1, 1], [2, 2]]' 'check_axes:' '  a, b: [[1, 2], [2, 2], [3, 1]]'
    expect 0 sweepdiff validate --audit perf_op --json
    json .unmeasured '{"a":["3"],"a, b":["[1, 2]"]}'
}
