#!/usr/bin/env bats
# Writing a sweep: the command new, and the note on work that differs.

load ../../support/helpers
load ../../support/compiler

ONE=formats.input_A=Float16_b,formats.output=Float16_b,mathop=Elwadd,broadcast_type=None

setup() {
    isolate
    share_builds
    git init -q
}

@test "a new sweep has every run type on every arch" {
    expect 0 sweepdiff new perf_mine
    stdout_has "wrote  sweeps/perf_mine/kernel.c" "wrote  sweeps/kernels/common.h"
    commit "Start" base
    echo >>sweeps/perf_mine/kernel.c
    for arch in wormhole blackhole quasar; do
        expect 0 sweepdiff compare "$arch" perf_mine --baseline base --dirty -k "$ONE" --json
        json '.counts | [.compared, .regressions]' '[18,0]'
    done
    stderr_has "Quasar's timing is assumed"
}

@test "new writes nothing when a file of the sweep exists" {
    mkdir -p sweeps/perf_mine
    echo mine >sweeps/perf_mine/sweep.yml
    before=$(fingerprint sweeps)
    expect 2 sweepdiff new perf_mine
    stderr_has "sweeps/perf_mine/sweep.yml exists"
    same "$(fingerprint sweeps)" "$before"
}

@test "new completes the library, keeps what is there and says when that differs" {
    expect 0 sweepdiff new first
    rm sweeps/kernels/pack.h
    echo '/* mine */' >>sweeps/kernels/fpu.h
    cd sweeps
    expect 0 sweepdiff new second --from perf_matmul --json
    json .written '["sweeps/kernels/pack.h","sweeps/second/kernel.c","sweeps/second/sweep.yml"]'
    stderr_has "differs" sweeps/kernels/fpu.h
    grep -q mine kernels/fpu.h
    grep -q 'operation: matmul' second/sweep.yml
}

@test "new refuses a name that could not be a test, and an unknown origin" {
    for name in ../up a/b '' .hidden kernels quasar; do
        expect 2 sweepdiff new "$name"
        stderr_has "cannot name a sweep"
    done
    expect 2 sweepdiff new perf_mine --from kernels
    stderr_has "perf_datacopy, perf_eltwise_binary"
    expect 2 sweepdiff new
    [[ ! -e sweeps ]]
}

@test "compare says when a faster kernel does other work, but not when it only reblocks" {
    expect 0 sweepdiff new perf_mine
    commit "Start" base
    local compare=(sweepdiff compare perf_mine --baseline base --dirty --threshold 50%
        -k 'formats.input_A=Bfp8_b,formats.output=Float16_b,broadcast_type=None')
    sed -i 's/dest_acc ? 4 : 8/dest_acc ? 2 : 4/' sweeps/kernels/dst.h
    expect 0 "${compare[@]}"
    neither_has "work differs"
    sed -i 's/MathFidelity_HiFi4 = 4/MathFidelity_HiFi4 = 3/' sweeps/kernels/common.h
    expect 0 "${compare[@]}" --out-dir out
    stderr_has "the work differs between the commits in 1 variant (L1_TO_L1, MATH_ISOLATE)" \
        "math_fidelity=MathFidelity.HiFi4"
    grep -q "work differs" out/regression_report.md
    neither_has "outside TILE_LOOP"
    git checkout -q sweeps
    sed -i 's/^        init();/& tile_loop();/; /^        tile_loop();/d' sweeps/kernels/common.h
    expect 0 "${compare[@]}" --ignore marker=INIT
    stderr_has "the current commit does some outside TILE_LOOP"
}

@test "the manual's commands, sweep.yml and kernel work as written" {
    block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$SOURCE_DIR/docs/tenstorrent/sweeps.md"; }
    expect 0 bash -e <(block sh)
    sweepdiff new perf_product --from perf_matmul
    block yaml >sweeps/perf_product/sweep.yml
    expect 0 sweepdiff sweep perf_product --check
    block c >sweeps/perf_mine/kernel.c
    printf 'run_types: [MATH_ISOLATE]\naxes: {tile_cnt: 8}\n' >sweeps/perf_mine/sweep.yml
    expect 0 sweepdiff sweep quasar perf_mine
}
