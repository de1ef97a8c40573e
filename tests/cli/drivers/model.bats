#!/usr/bin/env bats
# The model driver through the real binary.

load ../support/helpers
load ../support/compiler

setup() {
    isolate
    share_builds
    git init -q
    mkdir -p sweeps/perf_spin
    printf 'run_types: [MATH_ISOLATE]\nloop_factor: 32\naxes:\n  tile_cnt: [8, 16]\n' \
        >sweeps/perf_spin/sweep.yml
    spin '__asm__ volatile("nop");'
    commit "Spin" base
}

# spin STATEMENT: a kernel whose math core runs it for each tile.
spin() {
    cat >sweeps/perf_spin/kernel.c <<EOF
#include "perf.h"

void unpack_main(void) { { ZONE_SCOPED("INIT"); } { ZONE_SCOPED("TILE_LOOP"); } }
void pack_main(void)   { { ZONE_SCOPED("INIT"); } { ZONE_SCOPED("TILE_LOOP"); } }
void math_main(void)
{
    { ZONE_SCOPED("INIT"); }
    {
        ZONE_SCOPED("TILE_LOOP");
        for (unsigned i = 0; i < LOOP_FACTOR * TILE_CNT; i++)
            $1
        PROFILER_SYNC();
    }
}
EOF
}

slow_down() {
    spin '__asm__ volatile("nop; nop");'
    commit "Spin for longer"
}

bundle() {
    cp -R "$SOURCE_DIR"/sweeps/{kernels,perf_eltwise_binary,perf_matmul} sweeps
    commit "Add the bundled sweeps" bundled
}

@test "a slower loop is a regression on every chip, with no kernel library" {
    slow_down
    for arch in wormhole blackhole quasar; do
        expect 1 sweepdiff compare "$arch" perf_spin --baseline base --json
        json '.counts | [.compared, .regressions, .improvements]' '[6,4,0]'
    done
    expect 0 sweepdiff compare perf_spin --baseline HEAD --current base --json
    json '.counts | [.regressions, .improvements]' '[0,4]'
}

@test "the report says that the cycles are a model's" {
    slow_down
    expect 1 sweepdiff compare perf_spin --baseline base --out-dir out
    stdout_has model TILE_LOOP
    grep -q model out/regression_report.md
}

@test "a comment changes no point of a bundled sweep" {
    bundle
    sed -i '1i /* A remark\n * on two lines. */' sweeps/kernels/*.h sweeps/*/kernel.c
    commit "Remark"
    expect 0 sweepdiff compare perf_matmul --baseline bundled --threshold 0% --json -k kt_dim=2 \
        --iterations 1
    json '.counts | [.compared, .regressions, .improvements]' '[864,0,0]'
    neither_has "work differs"
}

@test "the demo's patch slows elementwise unpacking and leaves matmul alone" {
    bundle
    git apply "$SOURCE_DIR/sweeps/demo.patch"
    commit "Reconfigure"
    expect 1 sweepdiff compare blackhole perf_eltwise_binary --baseline bundled --out-dir out \
        --iterations 1
    same "$(tail -n +2 out/regression_report.regressions.csv | cut -d, -f2 | sort -u | xargs)" \
        "L1_CONGESTION[UNPACK] L1_TO_L1 UNPACK_ISOLATE"
    expect 0 sweepdiff compare blackhole perf_matmul --baseline bundled -k kt_dim=2 --iterations 1
}

@test "-k, --run-types and --speed-of-light each measure a variant of their own" {
    bundle
    echo >>sweeps/kernels/common.h
    commit "Touch the library"
    local compare=(sweepdiff compare perf_matmul --baseline bundled --json
        -k 'formats.input_A=Bfp8_b,formats.output=Bfp8_b,math_fidelity=LoFi,kt_dim=2')
    expect 0 "${compare[@]}"
    json '[.counts.compared, .sweeps.reused]' '[36,0]'
    expect 0 "${compare[@]}" --run-types PACK_ISOLATE
    json '[.counts.compared, .sweeps.reused]' '[6,0]'
    expect 0 "${compare[@]}" --run-types PACK_ISOLATE --speed-of-light
    json '[.counts.compared, .sweeps.reused]' '[6,0]'
}

@test "a file is compiled once for each content, whichever commit has it" {
    rm "$SWEEPDIFF_HOME/builds"
    watch_compiler "$BATS_TEST_TMPDIR/compiler"
    mkdir sweeps/kernels
    echo 'void helper(void) {}' >sweeps/kernels/helper.c
    commit "Add a library" first
    echo '#error unused' >sweeps/kernels/unused.h
    commit "Add a header" second
    expect 0 sweepdiff compare perf_spin --baseline first
    same "$(compiler_work)" "1 helper.c, 1 kernel.c, 1 link, 1 start.c"

    slow_down
    expect 1 sweepdiff compare perf_spin --baseline second
    same "$(compiler_work)" "1 kernel.c, 1 link"

    git checkout -q first -- sweeps/perf_spin
    echo '/* another */' >>sweeps/kernels/unused.h
    commit "Take it back"
    expect 0 sweepdiff compare perf_spin --baseline second --json
    json .sweeps.measured 3
    same "$(compiler_work)" nothing

    expect 0 sweepdiff sweep perf_spin --speed-of-light
    same "$(compiler_work)" "2 helper.c, 2 kernel.c, 2 link, 1 start.c"
}

@test "a bad filter is refused even in a dry run" {
    slow_down
    expect 2 sweepdiff compare perf_spin --baseline base --dry-run -k tile_cnt=9
    stderr_has "has no value '9'" "8, 16"
}

@test "an unknown key of sweep.yml is refused with its line" {
    echo 'loop_facter: 2' >>sweeps/perf_spin/sweep.yml
    commit "Mistype"
    expect 2 sweepdiff compare perf_spin --baseline base
    stderr_has sweeps/perf_spin/sweep.yml "line 5" "did you mean 'loop_factor'"
}

@test "a kernel that does not compile shows the compiler's error and the log" {
    spin 'no_such_function();'
    commit "Break the build"
    expect 2 sweepdiff compare perf_spin --baseline base
    stderr_has "sweeps/perf_spin/kernel.c:11:" no_such_function "$SWEEPDIFF_HOME/" "at $(git rev-parse --short=12 HEAD)"
}

@test "a deadlock is diagnosed, not timed" {
    spin 'tensix_push(TENSIX_ELWADD(0));'
    commit "Wait for ever"
    expect 2 sweepdiff compare perf_spin --baseline base
    stderr_has deadlock "the math core" "waits for SrcA dvalid" "MATH_ISOLATE, tile_cnt=8"
}

@test "a loop without end is diagnosed" {
    spin 'for (;;) {}'
    commit "Spin for ever"
    expect 2 sweepdiff compare perf_spin --baseline base
    stderr_has "endless loop" math_main
}
