#!/usr/bin/env bats
# --on-model: kernels in Wormhole's own encoding, through the miniature harness, with no card.
# shellcheck disable=SC2030,SC2031 # each test is its own process, and exports for itself

load ../../support/helpers
load ../../support/llk

PACK=tests/kernels/pack.h

setup() {
    llk_quick_setup
    export LLK=.
    harness
    module perf_product
    cp -r "$SOURCE_DIR/tests/cli/fixtures/llk/kernels" tests/
    ln -sf "$(command -v riscv64-unknown-elf-gcc)" tests/sfpi/compiler/bin/riscv-tt-elf-g++
    commit "Add the harness" old
}

# before_packing STATEMENT: adds it to pack_tile, as line 8.
before_packing() {
    sed -i "8i\\    $1;" "$PACK"
    commit "Change pack"
}

@test "a stall in a header is caught with no card, and its line is named" {
    before_packing 'PUSH(STALLWAIT(BLOCK_DMA, PACKERS_IDLE))'
    export RESET_BETWEEN_RUNS=1
    expect 1 sweepdiff wormhole perf_product --baseline old --on-model
    stdout_has "perf_product on wormhole (model)"
    stdout_has "pack waits" "any slowdown that the model has a cost for"
    stdout_has "runtime-model/regression_report.md"
    same "$(sort "$CARD/events" | uniq -c | xargs)" "2 build 2 run-without-the-lock"

    expect 1 sweepdiff compare perf_product --baseline old --on-model --json
    json '.causes[0] | "\(.file):\(.line) \(.share_pct > 90)"' "$PACK:8 true"
    json .conclusive true
    same "$(wc -l <"$CARD/events")" 4

    # Neither a card, nor other headers, nor another compiler gets these runs.
    expect 0 sweepdiff compare wormhole perf_product --baseline old --iterations 1 --dry-run --json
    json .sweeps.planned 2
    mkdir -p tests/sfpi/include
    touch tests/sfpi/include/sfpi.h
    expect 0 sweepdiff compare perf_product --baseline old --on-model --dry-run --json
    json .sweeps.planned 2
    rm -r tests/sfpi/include tests/sfpi/compiler/bin/riscv-tt-elf-g++
    ln -s "$(command -v cc)" tests/sfpi/compiler/bin/riscv-tt-elf-g++
    expect 0 sweepdiff compare perf_product --baseline old --on-model --dry-run --json
    json .sweeps.planned 2
}

@test "a side from the cache is launched again to find the line" {
    before_packing 'PUSH(STALLWAIT(BLOCK_DMA, PACKERS_IDLE))'
    expect 1 sweepdiff compare perf_product --baseline old --on-model --no-explain
    echo '/* a remark */' >>"$PACK"
    commit "Remark"
    expect 1 sweepdiff compare perf_product --baseline old --on-model --json
    json '.causes[0].line' 8
}

@test "bisect and history run on the model, and say so" {
    echo '/* a remark */' >>"$PACK"
    commit "Remark"
    before_packing 'PUSH(STALLWAIT(BLOCK_DMA, PACKERS_IDLE))'
    expect 1 sweepdiff bisect wormhole perf_product --on-model --good old --bad HEAD
    stdout_has "Change pack"
    stdout_has "(model)"
    expect 1 sweepdiff history wormhole perf_product --on-model --range old..HEAD
    stdout_has "(model)"
}

@test "an instruction that the model lacks, and a deadlock, are named with their lines" {
    before_packing 'PUSH(XMOV)'
    expect 2 sweepdiff sweep perf_product --on-model
    stderr_has "the model stopped in perf_product.py::test_product[large], L1_TO_L1"
    stderr_has "the pack core, at kernels/pack.h:8 from kernels/kernel.c:"
    stderr_has "pushed XMOV (0x40000000), which the model has no timing for"

    sed -i 's/PUSH(XMOV)/PUSH(SEMWAIT(BLOCK_DMA, 3, POSTED))/' "$PACK"
    expect 2 sweepdiff sweep perf_product --on-model
    stderr_has "deadlock"
    stderr_has "pushed SEMWAIT, which waits for a post to semaphore 3"
    stderr_has "kernels/pack.h:8"
    stderr_has "pushed UNPACR, which waits for a free SrcA bank"
}

@test "workers change no number, and counters and a trace are of the same cycles" {
    expect 0 sweepdiff sweep perf_product --on-model --out-dir alone
    stdout_has "(model)"
    PRODUCER_JOBS=1 CONSUMER_JOBS=2 expect 0 sweepdiff sweep perf_product --on-model --out-dir apart
    cmp {alone,apart}/latest/perf_product/perf_product.csv

    local cycles
    cycles=$(cell alone/latest/perf_product/perf_product.csv 'mean(L1_TO_L1)')
    expect 0 sweepdiff sweep perf_product --on-model --dump-perf-counters --out-dir counted
    local counts=counted/latest/perf_product/perf_product.counters.csv
    same "$(cell "$counts" L1_TO_L1_FPU.FPU_COUNTER)" $((16 * 16))
    same "$(cell "$counts" L1_TO_L1_FPU.FPU_COUNTER.cycles)" "$cycles"

    expect 0 sweepdiff trace perf_product --on-model -k small --out-dir traced
    same "$(jq '[.traceEvents[] | select(.name == "TILE_LOOP")] | sort_by(.tid) |
        .[2].ts + .[2].dur - .[0].ts' traced/perf_product.trace.json)" "$cycles"
}

# cell FILE COLUMN: of the row with 16 tiles.
cell() {
    awk -F, -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $at["tile_cnt"] == 16 { print $at[name] + 0 }' "$1"
}

@test "numbers that are not the model's, and other chips, are refused" {
    overhead tests/hw_specific/wormhole/inc 10
    ln -sf "$(command -v cc)" tests/sfpi/compiler/bin/riscv-tt-elf-g++
    expect 2 sweepdiff sweep perf_add --on-model
    stderr_has "are not the model's"
    expect 2 sweepdiff sweep blackhole perf_product --on-model
    stderr_has "it has the instructions of Wormhole alone"
    expect 2 sweepdiff compare --baseline old --on-model --time --run true
    stderr_has "only the kernels of an LLK test can run there"
    expect 2 sweepdiff trace wormhole perf_product
    stderr_has "add --on-model"
}
