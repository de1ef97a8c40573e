#!/usr/bin/env bats
# The model's cycles, charged to lines and instructions.

load ../support/helpers
load ../support/compiler

TEST=perf_eltwise_binary
ONE=formats.input_A=Bfp8_b,dest_acc=No,mathop=Elwmul,math_fidelity=LoFi,broadcast_type=None

setup() {
    isolate
    share_builds
    git init -q
    mkdir sweeps
    cp -r "$SOURCE_DIR"/sweeps/{kernels,$TEST} sweeps
    commit "Add a sweep" base
}

compare() {
    commit "Slow it down"
    expect 1 sweepdiff compare "${ARCH:-wormhole}" $TEST -k $ONE --baseline base --json "$@"
}

# plant FILE FUNCTION STATEMENT: on a line of its own at the start of that function.
plant() {
    sed -i "/^static inline void $2(/,/^{/s/^{/{\n    $3 \/* planted *\//" "sweeps/kernels/$1"
}

line_of() {
    grep -n "$2" "sweeps/kernels/$1" | cut -d: -f1
}

@test "the demo's one added line is named, with what it calls" {
    git apply "$SOURCE_DIR/sweeps/demo.patch"
    compare
    json '.causes[0] | [.function, .file, .line, .source]' \
        '["unpack_binary_tile","sweeps/kernels/unpack.h",47,"unpack_set_formats(a, b);"]'
    json '.causes[0] | [.share_pct > 80, (.within | startswith("unpack_set_formats"))]' '[true,true]'
}

@test "a STALLWAIT, a higher fidelity and a slower pack loop are all named, on every chip" {
    plant fpu.h math_tile 'tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_MATH));'
    plant pack.h pack_tile 'for (int i = 0; i < 40; i++) __asm__ volatile("nop");'
    sed -i 's/(multiplies ? fidelity : 1)/(multiplies ? 4 * fidelity : 1)/' sweeps/kernels/fpu.h
    local ARCH
    for ARCH in wormhole quasar; do
        compare
        json '[.causes[].function] | sort' '["math_tile","math_tile","pack_tile"]'
        json '.causes[] | select(.function == "math_tile" and .changed) | [.line, .within]' \
            "[$(line_of fpu.h planted),\"STALLWAIT waiting for the FPU\"]"
        json '.causes[] | select(.function == "pack_tile") | [.line, .changed]' \
            "[$(line_of pack.h planted),true]"
        json '.causes[] | select(.changed | not) | [.within, .via.function]' \
            '["ELWMUL","math_binary_init"]'
    done
}

@test "end to end, the stage that got slower is named and not those that wait for it" {
    plant fpu.h math_tile 'for (int i = 0; i < 60; i++) __asm__ volatile("nop");'
    compare --run-types L1_TO_L1 --out-dir ../out
    json '[.causes[] | [.function, .line]]' "[[\"math_tile\",$(line_of fpu.h planted)]]"
    # Every cycle of the zone is in the profile once.
    local cycles
    cycles=$(awk '/^TILE_LOOP L1_TO_L1;pack;/ { sum += $NF } END { print sum }' ../out/*.current.folded)
    json ".points[] | select(.marker == \"TILE_LOOP\") | .current - $cycles | fabs < 8" true

    expect 1 sweepdiff compare wormhole $TEST -k $ONE --baseline base --json --no-explain
    json '[.causes, .explanations]' '[[],[]]'
}

@test "bisect and history give each culprit its own cause, and their replays build nothing" {
    plant fpu.h math_tile 'for (int i = 0; i < 60; i++) __asm__ volatile("nop");'
    commit "Slow math down"
    plant pack.h pack_tile 'for (int i = 0; i < 60; i++) __asm__ volatile("nop");'
    commit "Slow pack down"
    local narrow=("$TEST" -k "$ONE" --run-types 'MATH_ISOLATE,PACK_ISOLATE' --remove-worktrees)
    local place
    place="pack_tile at sweeps/kernels/pack.h:$(line_of pack.h planted) (changed), "
    expect 1 sweepdiff bisect "${narrow[@]}" --good base --json
    json '[.culprits[].causes[].function]' '["math_tile","pack_tile"]'
    expect 1 sweepdiff bisect "${narrow[@]}" --good base
    stdout_has "$place"
    neither_has building

    expect 1 sweepdiff history "${narrow[@]}" --range base..HEAD --json --refresh
    json '[.changes[].causes[].function]' '["math_tile","pack_tile"]'
    expect 1 sweepdiff history "${narrow[@]}" --range base..HEAD
    stdout_has "$place"
    neither_has building
}
