#!/usr/bin/env bats
# `trace` and `sweep --watch` through the real binary.

load ../../support/helpers
load ../../support/compiler

setup() {
    isolate
    share_builds
    git init -q
    mkdir -p sweeps/perf_spin
    printf 'run_types: [MATH_ISOLATE]\naxes:\n  tile_cnt: [8, 600]\n' >sweeps/perf_spin/sweep.yml
    kernel 'DPRINT("tile \"%u\"", i); tensix_push(TENSIX_SFPIADD(0, 1, 2));'
    commit "Spin"
}

# kernel STATEMENTS: math runs them for each tile.
kernel() {
    cat >sweeps/perf_spin/kernel.c <<EOF
#include "perf.h"
void unpack_main(void) {}
void pack_main(void) {}
void math_main(void)
{
    ZONE_SCOPED("TILE_LOOP");
    for (unsigned i = 0; i < TILE_CNT; i++) {
        PERF_COUNTER_SCOPED("tile", i);
        $1
    }
    PROFILER_SYNC();
}
EOF
}

# events FILTER EXPECTED: holds the events of the trace that --json named against a jq filter.
events() {
    same "$(jq -rc ".traceEvents | $1" "$(jq -r .report <<<"$output")")" "$2"
}

@test "a bundled sweep's trace has zones and counter tracks, all labelled as the model's" {
    cp -R "$SOURCE_DIR"/sweeps/{kernels,perf_eltwise_binary} sweeps
    before=$(fingerprint .)
    expect 0 sweepdiff trace blackhole perf_eltwise_binary -k mathop=Elwmul --input all --json
    stderr_has "this is the first of"
    same "$(fingerprint .)" "$before"
    json '[.arch, .driver, .run_type, .lost.values, .unpaired]' '["blackhole","model","L1_TO_L1",0,0]'
    json '.variant | contains("mathop=MathOperation.Elwmul")' true
    json '[.counters[].name] | unique | join(" ")' "first_unpack_to_last_pack input_time \
input_unpack_to_pack run_time wait_for_free_tiles wait_for_tiles"
    events 'map(select(.cat == "zone").name) | group_by(.) | map([.[0], length])' \
        '[["INIT",3],["KERNEL",3],["TILE_LOOP",3]]'
    events 'map(select(.name == "input_unpack_to_pack")) | length' 16
    events 'map(select(.ph == "C").args | keys[] | endswith("(model)")) | unique' '[true]'
    events 'map(select(.name == "thread_name").args.name | endswith("(model)")) | unique' '[true]'
    events 'map(.args["FPU_COUNTER, % of cycles (model)"] | numbers) | max | . > 5 and . <= 100' true

    # What Tracy's importer reads without looking first, and slices that nest on each thread.
    events 'map(select(.ph != "M") | [.ts, .tid, .pid, .name] | map(type)) | unique' \
        '[["number","number","number","string"]]'
    # shellcheck disable=SC2016 # jq's variables
    events 'map(select(.ph == "X") | [.tid, .ts, .ts + .dur]) | . as $all | map(. as $a | $all[] |
        select(.[0] == $a[0] and .[1] > $a[1] and .[1] < $a[2] and .[2] > $a[2])) | length' 0
}

@test "DPRINT reaches stderr and the trace with its core and cycle, and never a sweep" {
    expect 0 sweepdiff trace perf_spin -k tile_cnt=8 --out-dir ../out --json
    json .report "$PWD/../out/perf_spin.trace.json"
    cycle=$(jq '.traceEvents[] | select(.name == "tile \"7\"").ts' ../out/perf_spin.trace.json)
    stderr_has "[math, cycle $cycle] tile \"7\""
    expect 0 sweepdiff trace perf_spin -k tile_cnt=8 --without dprint,hardware-counters --json
    json .recorded '{"zones":4,"values":8,"prints":0}'
    events 'map(select(.ph == "C").args | keys[]) | unique' '["math: tile, cycles (model)"]'
    json '.cycles > .plain_cycles' true
    expect 0 sweepdiff trace perf_spin --without dprint,software-counters --json
    json '.cycles == .plain_cycles' true
    expect 0 sweepdiff sweep perf_spin
    neither_has 'tile "7"'
}

@test "the collection mode decides what is kept, and each gives its own file" {
    expect 0 sweepdiff trace perf_spin -k tile_cnt=8 --collect every:3 --json
    events 'map(select(.name == "tile").args.value)' '[0,3,6]'
    first=$(jq -r .report <<<"$output")
    expect 0 sweepdiff trace perf_spin -k tile_cnt=8 --collect summary
    stdout_has "DONE  perf_spin on wormhole (model): MATH_ISOLATE"
    [[ $output =~ math\ +tile\ +8\ +8\  && $output != *"$first"* ]]
}

@test "an overflow is reported on stderr, in the result and in the trace" {
    expect 0 sweepdiff trace perf_spin -k tile_cnt=600 --drain after
    stdout_has OVERFLOW
    stderr_has "overflow: the math core lost 308 counter values, 307 DPRINT lines" "--drain during"
    expect 0 sweepdiff trace perf_spin -k tile_cnt=600 --drain after --json
    json '[.recorded.values + .lost.values, .recorded.prints + .lost.prints]' '[600,600]'
    events 'map(select(.cat == "loss")) | length' 1
    expect 0 sweepdiff trace perf_spin -k tile_cnt=600 --drain dram --json
    json .lost '{"zones":0,"values":0,"prints":0}'
}

@test "a kernel that fails gives its lines, a diagnosis and no trace" {
    kernel 'DPRINT("before %u", i); if (i == 2) __builtin_trap();'
    expect 2 sweepdiff trace perf_spin --out-dir out
    stderr_has "] before 2" "the model stopped in perf_spin (MATH_ISOLATE, tile_cnt=8)"
    [[ ! -e out ]]
    kernel 'DPRINT("", 1, 2, 3, 4, 5, 6, 7, 8, 9);'
    expect 2 sweepdiff trace perf_spin
    stderr_has "DPRINT takes at most 8 values" "trace again"
}

@test "quasar is traced without hardware counters, and says so" {
    expect 0 sweepdiff trace quasar perf_spin --json
    stderr_has "quasar has no hardware counters"
    json .recorded.zones 5
}

@test "a bad choice is refused with the good ones" {
    expect 2 sweepdiff trace perf_spin --collect every:0
    stderr_has "--collect takes all, summary or every:N"
    expect 2 sweepdiff trace perf_spin --input first,second
    stderr_has "--input takes first, middle, last, all; not 'second'"
    expect 2 sweepdiff trace perf_spin --drain never
    stderr_has "during, dram, after"
    expect 2 sweepdiff trace perf_spin --run-type L1_TO_L1,MATH_ISOLATE
    stderr_has "a trace has one run type"
    expect 2 sweepdiff trace perf_spin --run-type PACK_ISOLATE
    stderr_has "choose from MATH_ISOLATE"
    expect 2 sweepdiff sweep perf_spin --watch-every soon
    stderr_has "--watch-every takes a number of cycles"
    printf 'tests:\n  other:\n    run: "true"\n' >.sweepdiff.yml
    expect 2 sweepdiff trace other
    stderr_has "cannot trace 'other'"
    expect 2 sweepdiff sweep other --watch
    stderr_has "cannot watch 'other'"
}

@test "--watch shows each core and the live counters" {
    expect 0 sweepdiff sweep perf_spin -k tile_cnt=600 --watch-every 1000 --json
    json .verdict pass
    stderr_has "watch: model cycle 100" "of MATH_ISOLATE, tile_cnt=600" " SFPU_COUNTER=600"
    # shellcheck disable=SC2154 # set by expect
    [[ $stderr =~ math\ +TILE_LOOP\ +math_main\ +running && $stderr =~ pack\ +finished\ +idle ]]
    expect 0 sweepdiff sweep perf_spin -k tile_cnt=8 --watch
    stderr_has " SFPU_COUNTER=8"
}
