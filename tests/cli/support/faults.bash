# A comparison that needs confirming runs, the means to make it fail, and what must hold afterwards.
# The tests repeat it hundreds of times, so the checks start no programs.

# preloaded NAME ARGUMENT...: sweepdiff under the library preload/NAME.c.
preloaded() {
    LD_PRELOAD=$BUILD_DIR/tests/libpreload_$1.so \
        ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 sweepdiff "${@:2}"
}

# The FAULT_ variables steer it.
shimmed() {
    preloaded faults "$@"
}

# Against A, B is no slower and C is. Each one's first runs, two or $EARLY, are far enough off
# to need confirming.
new_faulty_project() {
    isolate
    # Thousands of syncs are slow on a disk, and only a power cut could tell the difference.
    if IN_MEMORY=$(mktemp -d /dev/shm/sweepdiff-test-XXXXXX 2>/dev/null); then
        SWEEPDIFF_HOME=$(realpath "$IN_MEMORY")/home
    fi
    shopt -s globstar nullglob
    export FINISHED=$BATS_TEST_TMPDIR/finished
    OUT=${SWEEPDIFF_HOME%/*}/out
    git init -q
    cat >.sweepdiff.yml <<'END'
max_iterations: 4
no_trace: true
run: |
  read -r name usual early <cost
  mapfile -t earlier <"$FINISHED.$name"
  printf 'marker,mean(L1_TO_L1)\nINIT,100\nTILE_LOOP,%s\n' $((${#earlier[@]} < ${EARLY:-2} ? early : usual))
  echo >>"$FINISHED.$name"
END
    local version
    for version in "A 1000 1000" "B 1000 1100" "C 1500 1200"; do
        echo "$version" >cost
        commit "Version $version" "${version%% *}"
    done
    forget_runs
    # Under the sanitizers one case in STRIDE is tried. ALL_FAULTS=1 tries all, both ways.
    STRIDE=1
    [[ -n ${ALL_FAULTS:-} || ${SWEEPDIFF_SANITIZE:-0} == 0 ]] || STRIDE=11
}

teardown() {
    [[ -z ${IN_MEMORY:-} ]] || rm -rf "$IN_MEMORY"
}

# Commits a sweep and a slowdown of it, which the arguments $ON_MODEL find.
# shellcheck disable=SC2034,SC2054
add_slower_sweep() {
    mkdir sweeps
    cp -r "$SOURCE_DIR"/sweeps/{kernels,perf_eltwise_binary} sweeps
    git rm -q .sweepdiff.yml
    commit "Add a sweep" base
    sed -i '/^static inline void math_tile(/,/^{/s/^{/{ __asm__ volatile(".rept 80; nop; .endr");/' \
        sweeps/kernels/fpu.h
    commit "Slow it down"
    ON_MODEL=(compare perf_eltwise_binary --baseline base --iterations 1 --run-types L1_TO_L1
        -k formats.input_A=Bfp8_b,dest_acc=No,mathop=Elwadd,broadcast_type=None)
}

forget_runs() {
    rm -rf "$SWEEPDIFF_HOME/store"
    local name
    for name in A B C; do : >"$FINISHED.$name"; done
}

# quickly COMMAND...: without the tracing that bats does for every line.
quickly() (
    trap - DEBUG
    "$@"
)

# choose NUMBER: the current commit for that case, and the status that it deserves. $EXTRA has
# further options.
choose() {
    local commits=(B C)
    RIGHT=$(($1 % 2))
    CURRENT=${commits[RIGHT]}
    ARGUMENTS=(compare --baseline A --current "$CURRENT" --json --out-dir "$OUT" "${EXTRA[@]}")
}

# attempt COMMAND...: as bats' "run", with the comparison's arguments.
attempt() {
    status=0
    "$@" "${ARGUMENTS[@]}" >"$OUT.json" 2>"$OUT.stderr" || status=$?
    read_streams
}

# shellcheck disable=SC2034 # for "fail" to show
read_streams() {
    output=$(<"$OUT.json") stderr=$(<"$OUT.stderr")
}

# A verdict file stands for a whole report of one comparison. Sets $reported to its status, or "".
check_report() {
    local verdict rows file
    reported=""
    [[ -e $OUT/regression_report.verdict.json ]] || return 0
    for file in md points.csv regressions.csv html junit.xml; do
        [[ -s $OUT/regression_report.$file ]] || fail "$CASE: a verdict file, but no $file"
    done
    verdict=$(<"$OUT/regression_report.verdict.json")
    [[ $verdict == *\} ]] || fail "$CASE: the verdict file is cut off"
    [[ $verdict == *'"verdict": "pass"'* ]] && reported=0 || reported=1
    mapfile -t rows <"$OUT/regression_report.regressions.csv"
    ((${#rows[@]} == 1 + reported)) || fail "$CASE: the report's files disagree"
}

# The right verdict with its report, or status 2 with a cause and no verdict file.
check_no_false_verdict() {
    check_report
    if ((status == 2)); then
        [[ -z $reported ]] || fail "$CASE: no verdict, but a verdict file"
        [[ $output == *'"verdict": "error"'* && $stderr == *cause:* ]] || fail "$CASE: no cause"
    else
        ((status == RIGHT)) || fail "$CASE: exit $status, not $RIGHT"
        [[ $reported == "$RIGHT" ]] || fail "$CASE: the report says '$reported', not $RIGHT"
    fi
}

check_right_verdict() {
    ((status != 2)) || fail "$CASE: no verdict"
    check_no_false_verdict
}

# Runs the same command again. Only the run that was under way may be missing from the store, and
# only a confirming run that its record does not name yet may go unused.
check_recovery() {
    local stored=("$SWEEPDIFF_HOME"/store/**/*.run) full=("$SWEEPDIFF_HOME"/store/v1/runs/**/*.run)
    local finished file reused
    mapfile -t finished <"$FINISHED.A"
    mapfile -t -O ${#finished[@]} finished <"$FINISHED.$CURRENT"
    ((${#stored[@]} >= ${#finished[@]} - 1)) ||
        fail "$CASE: ${#finished[@]} runs finished, but ${#stored[@]} are stored"

    attempt sweepdiff
    check_right_verdict
    [[ $stderr != *damaged* ]] || fail "$CASE: it left damage"
    for file in "${stored[@]}"; do [[ -e $file ]] || fail "$CASE: $file is gone"; done
    [[ $output =~ \"reused\":\ ([0-9]+) ]] && reused=${BASH_REMATCH[1]}
    ((reused >= ${#full[@]} && reused >= ${#stored[@]} - 1)) ||
        fail "$CASE: ${#stored[@]} runs were stored, but $reused reused"
}

# each_fault KIND PATHS CALLS PREPARE CHECK: fails each such call of the comparison in turn, on the
# state that PREPARE makes. Leaves the calls in $OUT.calls.
each_fault() {
    export FAULT_KIND=$1 FAULT_PATHS=$2 FAULT_CALLS=$3
    local at calls way ways=(0) refusals=0
    [[ -z ${ALL_FAULTS:-} ]] || ways=(0 1)
    choose 0
    attempt sweepdiff
    choose 1
    "$4"
    FAULT_LOG=$OUT.calls attempt shimmed
    mapfile -t calls <"$OUT.calls"
    for ((at = 1; at <= ${#calls[@]}; at += STRIDE)); do
        for way in "${ways[@]}"; do
            CASE="$1 at call $at, ${calls[at - 1]}"
            choose $((at + way))
            "$4"
            FAULT_AT=$at attempt shimmed
            ((status == RIGHT)) || refusals=$((refusals + 1))
            "$5"
        done
    done
    ((refusals > 0)) || fail "no fault was felt"
}
