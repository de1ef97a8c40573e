#!/usr/bin/env bats
# Counter reports of the model, and the explanation of a regression.

load ../support/helpers
load ../support/compiler

TEST=perf_eltwise_binary
ONE=formats.input_A=Bfp8_b,dest_acc=No,mathop=Elwadd,broadcast_type=None
RUN=perf_data/latest/$TEST/$TEST

setup() {
    isolate
    share_builds
    git init -q
    mkdir sweeps
    cp -r "$SOURCE_DIR"/sweeps/{kernels,$TEST} sweeps
    commit "Add a sweep" base
}

# cell FILE COLUMN: its value in the TILE_LOOP row.
cell() {
    awk -F, -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i }
        /TILE_LOOP/ { print column ? $column : "no such column" }' "$1"
}

# plant FILE FUNCTION STATEMENT: commits it as the start of that function of the library.
plant() {
    git checkout -q base -- sweeps
    sed -i "/^static inline void $2(/,/^{/s/^{/{ $3/" "sweeps/kernels/$1"
    commit "Slow $2 down"
}

nops() {
    printf '__asm__ volatile(".rept %s; nop; .endr");' "$1"
}

compare() {
    expect 1 sweepdiff compare "${ARCH:-wormhole}" $TEST --baseline base -k "$ONE" --iterations 1 \
        --run-types L1_TO_L1 "$@"
}

@test "a counter report has shares and no times, and its raw counts are of the timed cycles" {
    expect 0 sweepdiff sweep $TEST -k "$ONE"
    cp $RUN.csv timing.csv
    expect 0 sweepdiff sweep $TEST -k "$ONE" --dump-perf-counters --json
    json '[.verdict, .rows, .counters_report]' "[\"pass\",2,\"$(realpath $RUN.counters.csv)\"]"
    cmp $RUN.csv $RUN.post.csv
    same "$(grep -c 'mean(\|KERNEL' $RUN.csv)" 0
    same "$(head -1 $RUN.csv | grep -o _pct | wc -l)" $((5 * 17))

    # 256 tiles, each of 8 FPU steps, and of 4 faces of 272 bytes in 5 accesses a source.
    local type cycles
    for type in PACK_ISOLATE MATH_ISOLATE UNPACK_ISOLATE L1_TO_L1; do
        cycles=$(cell timing.csv "mean($type)")
        same "$(cell $RUN.counters.csv ${type}_FPU.FPU_COUNTER.cycles)" "$cycles"
    done
    same "$(cell $RUN.counters.csv MATH_ISOLATE_FPU.FPU_COUNTER)" 2048
    same "$(cell $RUN.counters.csv UNPACK_ISOLATE_FPU.FPU_COUNTER)" 0
    same "$(cell $RUN.counters.csv L1_TO_L1_TDMA_UNPACK.SRCB_WRITE_ACTUAL)" 5120
    # Pack also clears each of the 32 sections of Dst.
    same "$(cell $RUN.csv L1_TO_L1_fpu_utilization_pct)" "$(jq -n "2080e4 / $cycles | round / 100")"
    # A face is 8 accesses and a cycle of set-up.
    same "$(cell $RUN.csv PACK_ISOLATE_pack_dest_eff_pct)" 88.89

    same "$(cell $RUN.csv PACK_ISOLATE_unpack_write_eff_pct)" ""
    same "$(cell $RUN.csv L1_TO_L1_fidelity_stall_pct)" ""
    same "$(cell $RUN.counters.csv L1_TO_L1_L1.L1_0_NOC_RING0_INCOMING_0)" ""
    expect 0 sweepdiff validate perf_data/latest/$TEST --json
    json '[.reports[].kind] | sort' '["counter","counter","raw-counter"]'
}

@test "only --enable-perf-counters compiles a kernel's own calls, and it writes no raw counts" {
    printf '#include "counters.h"\n_Static_assert(PERF_HW_ENABLED, "off");\n' >>sweeps/$TEST/kernel.c
    expect 2 sweepdiff sweep blackhole $TEST -k "$ONE" --run-types PACK_ISOLATE
    expect 0 sweepdiff sweep blackhole $TEST -k "$ONE" --run-types PACK_ISOLATE --enable-perf-counters
    same "$(cell $RUN.csv PACK_ISOLATE_pack_dest_eff_pct)" 80
    [[ ! -e $RUN.counters.csv ]]
}

@test "counters are refused on Quasar, for a command and with --check" {
    expect 2 sweepdiff sweep quasar $TEST --enable-perf-counters
    stderr_has "Quasar has no hardware counters"
    expect 2 sweepdiff sweep --run true --dump-perf-counters
    stderr_has "only model and llk tests have hardware counters"
    expect 2 sweepdiff sweep $TEST --check --enable-perf-counters
    stderr_has "--check writes no report"
    [[ ! -e perf_data ]]
}

@test "the whole pipeline's time is traced to the stage in which a slowdown was planted" {
    local ARCH
    for ARCH in wormhole blackhole; do
        plant unpack.h unpack_binary_tile "$(nops 80)"
        compare --json
        json '.explanations[0].stage' unpack
        # GCC also rearranges this loop, by an instruction or two.
        [[ $output =~ "unpack retires "(7[7-9]|8[0-3])" more instructions a tile; " ]]
        plant fpu.h math_tile "$(nops 80)"
        compare --json
        json '.explanations[0].stage' math
        stdout_has "math retires 80 more instructions a tile; " " of the time, was "
        plant pack.h pack_tile "for (int i = 0; i < 20; i++) tensix_push(TENSIX_WRCFG(0, 0, 0));"
        compare --json
        json '.explanations[0].stage' pack
        stdout_has "issues 20 more coprocessor instructions a tile"
    done
}

@test "a core that spins on a semaphore is not blamed for another stage's slowdown" {
    sed -i -e 's/^ *dst_wait_filled();/while (!tensix_semaphore_value(TENSIX_DST_SEMAPHORE)); &/' \
        -e 's/^ *dst_emptied(&block);/& tensix_sync();/' sweeps/kernels/pack.h
    commit "Poll for a filled section"
    git tag -f base
    sed -i '/ void unpack_loop(/,/^{/s/^{/{ for (int k = 0; k < 2000; k++) __asm__ volatile("nop");/' \
        sweeps/$TEST/kernel.c
    commit "Start unpacking late"
    ONE=formats.input_A=Float16_b,dest_acc=No,mathop=Elwmul,broadcast_type=None compare --json
    json '[.explanations[].stage] | unique' '["unpack"]'
}

@test "stages that only overlap less are not blamed" {
    sed -i 's/TENSIX_DST_SEMAPHORE, 0, 2/TENSIX_DST_SEMAPHORE, 0, 1/' sweeps/kernels/dst.h
    commit "Use one section of Dst at a time"
    compare --json
    json '.explanations[0].stage' null
    stdout_has "they overlap less; "
}

@test "every report has the explanation, and a repeat takes it from the store" {
    plant fpu.h math_tile "$(nops 80)"
    local line="math retires 80 more instructions a tile"
    compare --out-dir ../out --remove-worktrees
    stdout_has "Why, by the model's counters" "$line" "2 measured"
    same "$(grep -l "$line" ../out/regression_report*.{md,html,json} | wc -l)" 3

    compare --json --threshold 6%
    json '.sweeps.measured' 0
    stdout_has "$line"
    neither_has building
}

@test "an explanation that is damaged is measured again, but a replay makes no other" {
    plant fpu.h math_tile "$(nops 80)"
    compare --json
    local first=$output
    truncate -s -3 "$SWEEPDIFF_HOME"/store/v1/explanations/*
    compare --json
    json '[.explanations, .sweeps.measured]' "$(jq -c '[.explanations, 0]' <<<"$first")"

    rm -r "$SWEEPDIFF_HOME"/{store/v1/explanations,worktrees}
    compare --json
    json '[.verdict, .counts, .explanations, .causes]' "$(jq -c '[.verdict, .counts, [], []]' <<<"$first")"
    stdout_has "no explanation for them; --refresh makes one"
    [[ ! -e $SWEEPDIFF_HOME/worktrees ]]

    touch "$SWEEPDIFF_HOME"/store/v1/explanations
    compare --json --refresh
    json '[.verdict, .counts]' "$(jq -c '[.verdict, .counts]' <<<"$first")"
    stdout_has "the verdict stands, but explaining it failed"
}

@test "on Quasar a regression has no explanation, and no complaint" {
    plant fpu.h math_tile "$(nops 80)"
    ARCH=quasar compare --json
    json .explanations '[]'
    neither_has explaining
}
