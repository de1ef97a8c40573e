#!/usr/bin/env bats
# `sweepdiff impact` through the binary. impact.bash says what is planted.

load ../../support/helpers
load ../../support/impact

setup() {
    isolate
    planted_report >raw.csv
}

# effect PARAMETER TREATMENT METRIC FILTER EXPECTED
effect() {
    json ".effects[] | select(.parameter == \"$1\" and .treatment == \"$2\" and .metric == \"$3\") | $4" "$5"
}

@test "planted effects come back exactly from a raw report" {
    expect 0 sweepdiff impact raw.csv --json
    local figures='[.baseline, .geomean_speedup, .median_speedup, .pairs, .possible, .wins, .ties, .losses, .bundled_with]'
    effect formats.input_A MxFp4 UNPACK_ISOLATE "$figures" '["Float16_b",2,2,16,48,16,0,0,[]]'
    effect formats.input_A MxFp4 UNPACK_ISOLATE '[.region, .restated]' '[["math_fidelity=LoFi"],["formats.input_B"]]'
    effect math_fidelity MathFidelity.HiFi4 MATH_ISOLATE "$figures" '["MathFidelity.LoFi",0.25,0.25,32,48,0,0,32,[]]'
    effect formats.output Bfp8_b PACK_ISOLATE .geomean_speedup 2
    effect formats.output Bfp8_b L1_TO_L1 '[.outcome, .equal]' '["equal",48]'
    effect kt_dim 4 L1_TO_L1 '[.geomean_speedup, .bundled_with]' '[1,["tile_cnt"]]'
    json '[.constant, .unit, .model]' '[["loop_factor","seed"],"cycles per tile",false]'
    json '.rows | [.source, .filtered, .repeated]' '[192,96,0]'
}

@test "dest_acc tied to geometry is a bundle, with the combinations that would separate it" {
    expect 0 sweepdiff impact raw.csv --param dest_acc --json
    json '[.effects[].parameter] | unique' '["dest_acc"]'
    effect dest_acc DestAccumulation.Yes MATH_ISOLATE '[.geomean_speedup, .bundled_with]' '[1.2,["rt_dim","ct_dim","tile_cnt"]]'
    json '.bundles[0].missing_combinations[0]' 'dest_acc=No, rt_dim=1, ct_dim=4, tile_cnt=4'
    expect 0 sweepdiff impact raw.csv --param dest_acc
    stdout_has "The independent effect of dest_acc cannot be identified" "rt_dim, ct_dim, tile_cnt"
    neither_has "Paired effects" "Prefer dest_acc"
}

@test "bottlenecks, congestion and code size are measured figures" {
    expect 0 sweepdiff impact raw.csv --json
    json .bottlenecks '{"UNPACK_ISOLATE":32,"MATH_ISOLATE":60,"PACK_ISOLATE":0}'
    json '.bottleneck_model | [.tied, .geomean_residual, [.by_fidelity[].bottlenecks.MATH_ISOLATE]]' '[4,1.25,[12,16,32]]'
    json '[.congestion[] | [.isolate, .outcome, .geomean_ratio, .max_cycles]]' \
        '[["UNPACK_ISOLATE","equal",1,0],["PACK_ISOLATE","slower",1.2,4]]'
    json '[.code_size[] | select(.max_bytes != 0) | .median_bytes]' '[64,192]'
    json '.interactions[0] | [.parameter, .modifier, .strength]' '["formats.input_A","math_fidelity",2]'
}

@test "a baseline is named by its value or its label" {
    expect 0 sweepdiff impact raw.csv --param math_fidelity=HiFi4 --param kt_dim=4.0 --param seed --json
    effect math_fidelity MathFidelity.LoFi MATH_ISOLATE '[.baseline, .geomean_speedup]' '["MathFidelity.HiFi4",4]'
    effect kt_dim 1 L1_TO_L1 .baseline 4
    stderr_has "seed is 1 in every row, so its effect is not estimable"
}

@test "the saved rows read back alike, and nothing is divided twice" {
    printf 'tile_cnt,marker,mean(L1_TO_L1)\n1,TILE_LOOP,40\n4,TILE_LOOP,80\n4,INIT,7\n' | tee a.csv >a.post.csv
    local name
    for name in a:2 a.post:0.5; do
        expect 0 sweepdiff impact "${name%:*}.csv" --out-dir . --json
        json '[.effects[0].geomean_speedup, .filtered]' "[${name#*:},\"$PWD/${name%:*}_TILE_LOOP.csv\"]"
        expect 0 sweepdiff impact "${name%:*}_TILE_LOOP.csv" --json
        json '[.effects[0].geomean_speedup, .rows.source]' "[${name#*:},2]"
    done
}

@test "another marker keeps its totals" {
    expect 0 sweepdiff impact raw.csv --marker INIT --json
    json '[.unit, ([.effects[].outcome] | unique)]' '["cycles",["equal"]]'
    [[ $(jq -r .filtered <<<"$output") == */raw_INIT.csv ]]
}

@test "nothing is written beside the report unless asked, and never over it" {
    local before
    before=$(fingerprint .)
    expect 0 sweepdiff impact raw.csv --json
    [[ -s $(jq -r .report <<<"$output") ]]
    same "$(fingerprint .)" "$before"

    mv raw.csv link_TILE_LOOP.csv
    ln -s link_TILE_LOOP.csv link.csv
    before=$(fingerprint .)
    expect 2 sweepdiff impact link.csv --out-dir .
    stderr_has "will not overwrite 'link.csv'"
    same "$(fingerprint .)" "$before"
}

@test "one row, and a plain CSV, get what applies" {
    head -n 3 raw.csv >one.csv
    expect 0 sweepdiff impact one.csv
    stdout_has "One configuration, at 40 cycles per tile: no effect is estimable" "Sweep at least two values"
    neither_has "reduce the L1 traffic" # of pack, which is far from limiting

    printf 'threads,size,time (ms)\n1,10,8\n2,10,4\n1,20,16\n2,20,8\n' >plain.csv
    expect 0 sweepdiff impact plain.csv --metric 'time (ms)' --json
    json '[[.effects[] | [.parameter, .geomean_speedup]], .bottlenecks]' '[[["threads",2],["size",0.5]],{}]'
}

@test "a row that bypasses math counts for its slowest stage, and one that lacks it is left out" {
    printf '%s\n' 'unpack_to_dest,n,marker,mean(UNPACK_ISOLATE),mean(MATH_ISOLATE),mean(PACK_ISOLATE)' \
        True,{1,2,3},TILE_LOOP,95,,30 False,1,TILE_LOOP,20,45,30 >a.csv
    expect 0 sweepdiff impact a.csv
    stdout_has "unpack in 3 of 4 (75%) configurations, math in 1."
    sed -i 1s/unpack_to_dest/mode/ a.csv
    expect 0 sweepdiff impact a.csv
    stdout_has "3 more left out for lack of an isolate" "Leave pack alone"
    neither_has "Leave unpack"
}

@test "the largest exact pair is found though the baseline is not in it" {
    printf '%s\n' 'fmt,n,marker,mean(L1_TO_L1)' a,1,L,10 b,2,L,20 c,2,L,30 d,2,L,5 >a.csv
    expect 0 sweepdiff impact a.csv --json
    json '[.effects[] | select(.bundled_with == []) | .baseline + .treatment]' '["bc","bd","cd"]'
    stdout_has "Largest paired effect: fmt=d is 6.00x as fast as c"
}

@test "a null result names the region that it holds for, and what has no pair" {
    printf '%s\n' 'fmt,acc,marker,mean(L1_TO_L1)' a,{No,Yes},L,40 b,No,L,50 c,Yes,L,90 >a.csv
    expect 0 sweepdiff impact a.csv --param acc
    stdout_has "Do not choose acc for speed at fmt=a; that leaves out 2 of 3 settings, which have no pair (fmt=b|c)."
}

@test "impact calls implausible just what validate does" {
    printf '%s\n' 'n,marker,mean(L1_TO_L1),mean(MATH_ISOLATE),mean(PACK_ISOLATE)' \
        1,TILE_LOOP,1000,1250,500 >a.csv
    expect 0 sweepdiff impact a.csv
    neither_has plausible
    sed -i s/1250/4000/ a.csv
    expect 0 sweepdiff impact a.csv
    stderr_has "not plausible: mean(MATH_ISOLATE) is 4000.0"
}

@test "a mistaken request says what there is" {
    expect 2 sweepdiff impact raw.csv --marker LOOP
    stderr_has "no row with the marker 'LOOP'" "INIT, TILE_LOOP"
    expect 2 sweepdiff impact raw.csv --param math_fidelty
    stderr_has "did you mean 'math_fidelity'?"
    expect 2 sweepdiff impact raw.csv --param formats.output=Float16
    stderr_has "its values are Float16_b, Bfp8_b"
    expect 2 sweepdiff impact raw.csv --restates formats.output --json
    json .verdict error
    expect 2 sweepdiff impact .
    stderr_has "it is a folder"
    expect 2 sweepdiff impact
}

@test "the model's report says so, and is stale once its test gains an axis" {
    git init -q
    mkdir sweeps
    cp -r "$SOURCE_DIR"/sweeps/{kernels,perf_matmul} sweeps
    commit start
    expect 0 sweepdiff sweep perf_matmul -k formats.input_A=Float16_b,formats.output=Float16_b,ct_dim=8
    local report=perf_data/latest/perf_matmul/perf_matmul.post.csv
    expect 0 sweepdiff impact $report
    stdout_has "perf_matmul on wormhole (model)" "model cycles per tile"
    stderr_has "the report covers part of the sweep"
    neither_has stale
    cp $report moved.post.csv
    expect 0 sweepdiff impact moved.post.csv --json
    json .model true

    sed -i 's/^axes:/&\n  transpose: [0, 1]/' sweeps/perf_matmul/sweep.yml
    expect 0 sweepdiff impact $report --json
    json '[.absent_axes, .recommendations[0].kind]' '[["transpose"],"stale"]'
    stderr_has "it lacks transpose"
}

@test "impact and diff say that cycles are the model's, and that Quasar's are assumed" {
    git init -q
    mkdir sweeps
    cp -r "$SOURCE_DIR"/sweeps/{kernels,perf_datacopy} sweeps
    expect 0 sweepdiff sweep quasar perf_datacopy -k formats.input_A=Float16_b,formats.output=Float16_b --run-types L1_TO_L1
    local report=perf_data/latest/perf_datacopy/perf_datacopy.csv
    expect 0 sweepdiff impact $report
    stderr_has "Quasar's timing is assumed"
    awk -F, -v OFS=, '{ for (i = 2; i < NF; i++) if ($i == "TILE_LOOP") $(i + 1) *= 2 } 1' $report >slow.csv
    expect 1 sweepdiff diff $report slow.csv --out-dir out
    stdout_has "in model cycles" "slow.csv (model)"
    stderr_has "Quasar's timing is assumed"
    same "$(grep -l 'model cycles' out/*.md out/*.html | wc -l)" 3
    sed 1s/WORK/std/ slow.csv >card.csv
    expect 1 sweepdiff diff $report card.csv --json
    json '[.baseline.model, .current.model]' '[true,null]'
    stderr_has "only the baseline side is from the timing model"
}

@test "a card's report has its null effect, and dest_acc bundled with the tile count" {
    need_shared_data
    expect 0 sweepdiff impact "$SHARED_DATA/blackhole-gate/current/perf_bcast/perf_bcast.csv" --json
    effect broadcast_type BroadcastType.Row L1_TO_L1 '[.outcome, .pairs, .possible]' '["negligible",4,6]'
    effect dest_acc DestAccumulation.Yes L1_TO_L1 '.bundled_with[0]' tile_cnt
    json '[.model, .bottlenecks]' '[false,{}]'
}
