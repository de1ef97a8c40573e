#!/usr/bin/env bats
# sweep: the working tree into perf_data/, with each driver.
# shellcheck disable=SC2016,SC2030,SC2031 # commands expand their own variables; each test is a process

load ../../support/project
load ../../support/compiler

RAW=perf_data/latest/bench/bench.csv

setup() {
    new_project
    share_builds
    unset PERF_RUN_TAG PERF_KEEP_RUNS
}

# tagged TAG [STATUS]
tagged() {
    PERF_RUN_TAG=$1 expect "${2:-0}" sweepdiff sweep bench
}

runs() {
    (cd perf_data/runs && echo *)
}

# provenance FILTER EXPECTED
provenance() {
    same "$(jq -rc "$1" perf_data/latest/*/provenance.json)" "$2"
}

# spin_sweep TURNS: a model test whose math core counts that far for each tile.
spin_sweep() {
    mkdir -p sweeps/perf_spin
    printf 'run_types: [L1_TO_L1, MATH_ISOLATE]\nloop_factor: 2\naxes:\n  tile_cnt: [4, 8, 16]\n' \
        >sweeps/perf_spin/sweep.yml
    cat >sweeps/perf_spin/kernel.c <<EOF
#include "perf.h"
#define ZONES(work) { ZONE_SCOPED("INIT"); } { ZONE_SCOPED("TILE_LOOP"); work; PROFILER_SYNC(); }
static void spin(void)
{
    for (unsigned i = 0; i < LOOP_FACTOR * TILE_CNT * $1; i++)
        __asm__ volatile("nop");
}
void unpack_main(void) { ZONES(spin()) }
void math_main(void) { ZONES(spin()) }
void pack_main(void) { ZONES(spin()) }
EOF
}

@test "a sweep measures uncommitted edits, and writes totals, cycles per tile and provenance" {
    echo "400 1200" >bench/cycles
    expect 0 env -C bench sweepdiff sweep bench -n 3 --json
    json '[.rows, .report]' "[2,\"$(realpath $RAW)\"]"
    same "$(cat $RAW)" $'tile_cnt,marker,mean(L1_TO_L1)\n8,TILE_LOOP,400\n16,TILE_LOOP,1200'
    same "$(tail -2 "${RAW%csv}post.csv")" $'8,TILE_LOOP,50\n16,TILE_LOOP,75'
    [[ $(readlink perf_data/latest) =~ ^runs/local-[0-9]{8}T[0-9]{6}Z$ ]]
    provenance '[.test, .arch, .commit, .dirty, .dirty_files]' \
        "[\"bench\",\"native\",\"$(git rev-parse HEAD)\",true,[\"bench/cycles\"]]"
    provenance '[.command, .consumer, .run_types, .markers, .rows, .narrowed]' \
        '["sweepdiff sweep bench -n 3 --json","bench/run",["L1_TO_L1"],["TILE_LOOP"],2,false]'
    same "$(events build) $(events run)" "A A"
}

@test "nothing but perf_data is written, and git does not see it" {
    echo new >bench/untracked
    before=$(fingerprint .git; fingerprint bench)
    expect 0 sweepdiff sweep --build 'test -f bench/untracked; touch bench/junk' --run bench/run
    same "$(fingerprint .git; fingerprint bench)" "$before"
    same "$(git status --porcelain)" '?? bench/untracked'
    rm bench/untracked
    expect 0 sweepdiff sweep --run bench/run
    provenance .dirty false
}

@test "a failed build, run or benchmark leaves no report and latest unmoved" {
    expect 2 sweepdiff sweep bench --build false
    stderr_has "a copy of the working tree"
    [[ ! -e perf_data ]]
    tagged good
    before=$(fingerprint perf_data)
    expect 2 sweepdiff sweep bench --run 'bench/run; false'
    expect 2 sweepdiff sweep --run 'echo "{\"context\": {}, \"benchmarks\": [{\"name\": \"a\",
        \"error_occurred\": true, \"error_message\": \"no luck\"}]}"'
    stderr_has "no luck"
    same "$(fingerprint perf_data)" "$before"
}

@test "a tag takes further tests, but a report is never replaced" {
    tagged ci
    PERF_RUN_TAG=ci expect 0 sweepdiff sweep other --run bench/run
    same "$(echo perf_data/latest/*)" "perf_data/latest/bench perf_data/latest/other"
    events run
    tagged ci 2
    stderr_has "runs/ci/bench' exists already" PERF_RUN_TAG
    same "$(events run)" ""
}

@test "a report whose place is taken during the run is kept elsewhere" {
    export TAKEN=$PWD/perf_data/runs/ci/bench
    PERF_RUN_TAG=ci expect 2 sweepdiff sweep bench --run 'mkdir -p "$TAKEN"; bench/run'
    stderr_has "this run's reports are in '$SWEEPDIFF_HOME/unpublished/"
    grep -q 16,TILE_LOOP,1000 "$SWEEPDIFF_HOME"/unpublished/*/bench/bench.csv
    [[ ! -L perf_data/latest && -z $(ls "$TAKEN") ]]
}

@test "pruning removes our oldest runs, and no one else's" {
    mkdir -p perf_data/runs/harness/bench
    export PERF_KEEP_RUNS=2
    tagged z
    cp -r perf_data/runs/z perf_data/runs/kept
    tagged y
    tagged x
    same "$(runs)" "harness kept x y"
    PERF_KEEP_RUNS=0 tagged w
    same "$(runs)" "harness kept w x y"
    PERF_KEEP_RUNS=1 tagged v
    same "$(runs) $(readlink perf_data/latest)" "harness kept v runs/v"
}

@test "pruning says what went, and keeps a run that the user added to" {
    export PERF_KEEP_RUNS=1
    tagged a
    echo mine >perf_data/runs/a/bench/notes.txt
    tagged b
    stderr_has "the old run 'a' is kept for good: it holds 'bench/notes.txt'"
    tagged c
    stderr_has "pruned the old run 'b'"
    same "$(runs)" "a c"
}

@test "sweeps at the same moment each get a run of their own" {
    pids=()
    for _ in 1 2 3; do
        sweepdiff sweep bench >/dev/null 2>&1 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    same "$(cat perf_data/runs/*/bench/bench.csv | wc -l)" 9
    [[ -f $RAW ]]
}

@test "what cannot work is refused before anything runs" {
    tagged ../up 2
    PERF_KEEP_RUNS=many expect 2 sweepdiff sweep bench
    stderr_has PERF_KEEP_RUNS=many
    expect 2 sweepdiff sweep bench -n 0
    expect 2 sweepdiff sweep bench bench
    expect 2 sweepdiff sweep bench --run-types L1_TO_L1
    expect 2 sweepdiff sweep bench --paths bench,typo
    expect 2 sweepdiff sweep bench --out-dir bench/name/below
    expect 2 sweepdiff sweep bench --check
    stderr_has "only the model tracks"
    mkdir -p perf_data/latest
    expect 2 sweepdiff sweep bench
    stderr_has "not a symbolic link"
    same "$(cat "$EVENTS")" ""
}

@test "a command gets the workers, and runs under the device lock" {
    expect 0 sweepdiff sweep bench -n 7 --out-dir ../out --run \
        'test "$SWEEPDIFF_WORKERS" = 7; flock -n "$SWEEPDIFF_HOME"/locks/*.lock true || bench/run'
    [[ -f ../out/latest/bench/bench.csv && ! -e perf_data ]]
}

@test "diff reads any benchmark's sweep with its units and directions" {
    rate() {
        PERF_RUN_TAG=$1 expect 0 sweepdiff sweep --metric rate:higher,time \
            --run "printf 'name,rate,time (ms)\nsort,$1,2\n'"
        stdout_has "checks    ok"
    }
    rate 100
    rate 50
    expect 1 sweepdiff diff perf_data/runs/100 perf_data/runs/50 --json
    json '[.counts.compared, .counts.regressions]' '[2,1]'
    expect 0 sweepdiff diff perf_data/runs/50 perf_data/runs/100
}

@test "sweep and compare show findings, and keep their exit codes" {
    version B 16384 32768
    version C 16400 32768
    expect 0 sweepdiff sweep bench
    stdout_has SUSPECT "plausibility error" "near the power of two 2048"
    expect 1 sweepdiff validate $RAW
    between 0 B C --out-dir ../report
    stderr_has "note: the current side's plausibility check" "in 2 rows"
    grep -q "power of two" ../report/regression_report.md
    between 0 C A
    neither_has "current side's"
}

@test "a key that a sweep gives twice is reported, not merged" {
    expect 0 sweepdiff sweep bench --json --run 'bench/run; echo 8,TILE_LOOP,900'
    json '[.verdict, .rows, (.findings[] | select(.severity == "error") | .check, .lines)]' \
        '["suspect",3,"duplicates",[2,3]]'
}

@test "a model sweep runs before the first commit, the same for any number of workers" {
    mkdir ../new && cd ../new && git init -q
    spin_sweep 10
    before=$(fingerprint .git)
    PERF_RUN_TAG=one expect 0 sweepdiff sweep blackhole perf_spin -n 1
    stdout_has "DONE  perf_spin on blackhole (model): 9 rows" "none yet" "checks    ok"
    PERF_RUN_TAG=many expect 0 sweepdiff sweep blackhole perf_spin -n 5
    diff -r -x provenance.json perf_data/runs/{one,many}/perf_spin
    provenance '[.commit, .dirty, .simulated, .workers]' '[null,true,true,5]'
    same "$(fingerprint .git)" "$before"

    spin_sweep 20
    expect 0 sweepdiff sweep blackhole perf_spin
    expect 1 sweepdiff diff perf_data/runs/one perf_data/latest
    expect 1 sweepdiff diff perf_data/{runs/one,latest}/perf_spin/perf_spin.post.csv
}

@test "a narrowed sweep says so, and is held against what it chose" {
    spin_sweep 10
    expect 0 sweepdiff sweep perf_spin -k tile_cnt=8 --run-types MATH_ISOLATE --speed-of-light --json
    json '[.rows, (.findings[] | .check, .severity)]' '[3,"row-count","warning"]'
    provenance '[.narrowed, .filter, .speed_of_light, .run_types]' \
        '[true,"tile_cnt=8",true,["MATH_ISOLATE"]]'
    grep -q ',True,8,TILE_LOOP,' perf_data/latest/perf_spin/perf_spin.csv
}

@test "validate notices what changed since the run: the kernel, the sweep or the file" {
    report=perf_data/latest/perf_spin/perf_spin.csv
    spin_sweep 10
    expect 0 sweepdiff sweep perf_spin
    commit "Spin"
    expect 0 sweepdiff validate --json perf_data/latest
    json .findings '[]'
    spin_sweep 11
    expect 0 sweepdiff validate $report
    stdout_has "freshness warning: the test's inputs"
    sed -i 's/16]/16, 32]/' sweeps/perf_spin/sweep.yml
    expect 1 sweepdiff validate $report
    stdout_has "has gained 1 variant since the run" "such as tile_cnt=32"
    git checkout -q sweeps
    sed -i 2,4d $report
    expect 1 sweepdiff validate $report
    stdout_has "has 6 rows, but its provenance says 9" "not as the sweep wrote it"
}

@test "a sweep that git ignores is not measured in silence" {
    spin_sweep 10
    echo sweeps >.gitignore
    expect 2 sweepdiff sweep perf_spin
    stderr_has "git ignores its sweep.yml"
}

@test "every bundled sweep passes --check and validate on each architecture" {
    without_sanitizers
    mkdir ../new && cd ../new && git init -q
    sweepdiff init
    export PERF_KEEP_RUNS=0
    for arch in wormhole blackhole quasar; do
        for folder in sweeps/perf_*; do
            expect 0 sweepdiff sweep "$arch" "${folder#*/}" --check
            PERF_RUN_TAG=$arch expect 0 sweepdiff sweep "$arch" "${folder#*/}"
        done
    done
    expect 0 sweepdiff validate --json perf_data/runs
    json '[.findings, ([.reports[].not_checked] | unique), (.reports | length >= 24)]' '[[],[{}],true]'
    grep -q ',WORK(L1_TO_L1),' perf_data/latest/perf_matmul/perf_matmul.csv
    grep -q 'is assumed' perf_data/latest/perf_matmul/provenance.json

    # Without its provenance, a report is still held against the variants of its own chip.
    cp perf_data/latest/perf_matmul/perf_matmul.csv copy.csv
    expect 0 sweepdiff validate --json copy.csv
    json '[.findings, .reports[0].not_checked]' '[[],{}]'
}

@test "--check fails a kernel that drops work, and writes no report" {
    sweepdiff init
    expect 0 sweepdiff sweep perf_datacopy -k unpack_to_dest=False --run-types L1_TO_L1 --check --json
    json '[.verdict, .report]' '["pass",null]'
    sed -i 's/^#include "unpack.h"/&\n#undef TILE_CNT\n#define TILE_CNT 1u/' sweeps/perf_datacopy/kernel.c
    expect 2 sweepdiff sweep perf_datacopy -k unpack_to_dest=False --run-types L1_TO_L1 --check
    stderr_has "output tile"
    [[ ! -e perf_data ]]
}

@test "an llk sweep gives both phases the workers, and spares the harness's earlier runs" {
    export CARD=$BATS_TEST_TMPDIR/card PATH=$BATS_TEST_TMPDIR/card:$PATH
    export SWEEPDIFF_DEVICE_LOCK=$CARD/lock PRODUCER_JOBS=0 CONSUMER_JOBS=0
    unset SPARSE_PATHS RESET_BETWEEN_RUNS PYTEST_ADDOPTS
    cp -r "$SOURCE_DIR/tests/cli/fixtures/llk/tests" .
    mkdir -p "$CARD" tests/sfpi/compiler/bin tests/hw_specific/wormhole/inc perf_data/runs/local
    ln -s /usr/bin/pytest "$CARD/pytest"
    ln -s "$(command -v cc)" tests/sfpi/compiler/bin/riscv-tt-elf-g++
    echo 7.1.0 >tests/sfpi/sfpi.version
    echo "sfpi_version='7.1.0'" >tests/sfpi-version
    printf 'sfpi/\nhw_specific/\n' >.gitignore
    touch tests/traits tests/hw_specific/wormhole/inc/tensix.h perf_data/runs/local/old.csv
    ln -s runs/local perf_data/latest
    echo 100 >kernel.c

    PERF_RUN_TAG=serial expect 0 sweepdiff sweep wormhole perf_add
    PERF_RUN_TAG=pair expect 0 sweepdiff sweep wormhole perf_add -n 2
    same "$(paste -sd ' ' "$CARD/events")" "build run build run"
    same "$(grep -c -- '--compile-[a-z]* -n 2 ' "$CARD/commands")" 2
    diff -r -x provenance.json perf_data/runs/{serial,pair}/perf_add
    provenance '.consumer | test("CHIP_ARCH=wormhole pytest .* --compile-consumer -n 2 ")' true
    [[ -f perf_data/runs/local/old.csv ]]
}
