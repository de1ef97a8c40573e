#!/usr/bin/env bats
# Shards of a comparison, and of a sweep, as one verdict. drivers/llk/shards.bats has them on the LLK harness.

load ../../support/helpers

# The benchmark prints a part of the file `costs`. $SHIFT moves the start of the part.
setup() {
    isolate
    git init -q
    cat >bench.sh <<'EOF'
[ ! -e broken ] || [ "$1" != b ] || exit 1
shift
length=$((($(wc -l <costs) + $2 - 1) / $2))
echo 'size,marker,mean(L1_TO_L1)'
tail -n +$((($4 - 1) * length + 1 + ${SHIFT:-0})) costs | head -n "$length"
EOF
    printf '%s\n' 'tests:' '  a: {run: sh bench.sh a "$@", no_trace: true}' \
        '  b: {run: sh bench.sh b "$@", no_trace: true}' >.sweepdiff.yml
    costs 2=100 3=100 4=100 5=100 6=100 7=100
    commit Start old
}

# costs SIZE=CYCLES...
costs() {
    printf '%s\n' "${@/=/,TILE_LOOP,}" >costs
}

# shard STATUS FOLDER GROUP/SPLITS [ARGUMENT...]
shard() {
    expect "$1" sweepdiff compare a --baseline old --out-dir "../$2" "${@:4}" -- \
        --splits "${3#*/}" --group "${3%/*}"
}

# refused FOLDERS CAUSE...
refused() {
    # shellcheck disable=SC2086 # several folders
    expect 2 sweepdiff merge $1 --out-dir ../merged
    stderr_has "${@:2}"
    [[ ! -e ../merged/regression_report.verdict.json ]]
}

@test "a slowdown that the commits put in different shards passes in each, and fails the merge" {
    costs 0=100 1=100 2=100 3=100 4=150 5=100 6=100 7=50
    commit "Add two sizes"
    shard 0 shards/1 1/2
    stdout_has "shard 1 of 2"
    stderr_has "'sweepdiff merge' gives the verdict"
    shard 0 shards/2 2/2
    expect 1 sweepdiff merge ../shards --out-dir ../merged --json
    json '[.test, .shards, (.counts | .compared, .regressions, .improvements, .new, .missing)]' '["a",2,6,1,1,2,0]'
    json '.current.commit' "$(git rev-parse HEAD)"
    json '[.conclusive, .points[0].decided]' '[false,false]'
    grep -q "put 1 point in different shards, and 1 of them regressed" ../merged/summary.md

    expect 1 sweepdiff compare a --baseline old --out-dir ../whole -- --splits 1 --group 1
    same "$(cut -d, -f1-9,17 ../merged/regression_report.points.csv | sort)" \
        "$(cut -d, -f1-9,17 ../whole/regression_report.points.csv | sort)"

    commit $'Excuse it\n\nPerf-Accept: a size=4 60%'
    shard 0 shards/1 1/2
    shard 0 shards/2 2/2
    expect 0 sweepdiff merge ../shards/2 ../shards/1 --json
    json '.counts.accepted' 1
}

@test "a host's point that moved is undecided, since a faster machine could hide its slowdown" {
    costs 0=100 1=100 2=100 3=100 4=100 5=100 6=100 7=100
    commit "Add two sizes"
    shard 0 shards/1 1/2 --fail-on undecided
    shard 0 shards/2 2/2 --fail-on undecided
    expect 1 sweepdiff merge ../shards
    stdout_has UNDECIDED "1 of 6 points undecided" "without --splits"
}

@test "a point keeps the judgement of its shard, which ran until it was decided" {
    # Size 8 is slow in its first three runs only.
    cat >>bench.sh <<'EOF'
if [ -e spiky ] && [ "$4" = 2 ]; then
    echo >>"$HOME/runs"
    [ "$(wc -l <"$HOME/runs")" -gt 3 ] && echo 8,TILE_LOOP,100 || echo 8,TILE_LOOP,150
elif [ "$4" = 2 ]; then echo 8,TILE_LOOP,100; fi
EOF
    git tag -d old
    commit "Add a size" old
    touch spiky
    costs 2=100 3=120 4=100 5=100 6=100 7=100
    commit Slower
    shard 1 shards/1 1/2
    shard 0 shards/2 2/2
    expect 1 sweepdiff merge ../shards --out-dir ../merged
    stdout_has "REGRESSION" "a (2 shards)" "1 of 7 points regressed"
    neither_has "different shards"
    same "$(sort ../merged/regression_report.points.csv)" "$(sort -u ../shards/*/regression_report.points.csv)"
}

@test "a missing, repeated, overlapping, empty, foreign or damaged shard gives no verdict" {
    commit Nothing same
    echo >>bench.sh
    commit Harmless
    shard 0 1 1/2 --iterations 1
    shard 0 2 2/2 --iterations 1
    expect 0 sweepdiff merge ../1 ../2 --out-dir ../merged
    refused ../1 "shard 2 of 2 is missing"
    refused "../1 ../2 ../1" "both shard 1 of 2"
    refused "../1 ../absent" "absent"
    refused . "holds no shard"

    shard 0 x 2/3 --iterations 1
    refused "../1 ../x" "differ in their --splits: 2 and 3"
    shard 0 x 2/2 --iterations 1 --threshold 50%
    refused "../1 ../x" "differ in their rule"
    shard 0 x 2/2 --iterations 1 --arch blackhole
    refused "../1 ../x" "differ in their arch: native and blackhole"
    shard 0 x 2/2 --iterations 1 --baseline same
    refused "../1 ../x" "different commits" "the baseline side"
    expect 0 sweepdiff compare a --baseline old --iterations 1 --out-dir ../x -- --splits 2 --group 2 -k 7
    refused "../1 ../x" "differ in their arguments"
    SHIFT=-1 shard 0 x 2/2 --iterations 1 --refresh
    refused "../1 ../x" "shards 1 and 2 overlap" "size=4"
    SHIFT=9 shard 2 x 2/2 --iterations 1 --refresh
    refused "../1 ../x" "shard 2 of 2 is missing"
    head -c -1 ../2/regression_report.shard >../x/regression_report.shard
    refused "../1 ../x" "is damaged"

    expect 2 sweepdiff merge ../1 ../2 --out-dir ../2
    stderr_has "a folder of its own"
    expect 0 sweepdiff merge ../1 ../2
}

@test "shards that were balanced by different files of durations are neither merged nor reused" {
    echo >>bench.sh
    commit Harmless
    local group
    for group in 1 2 2; do
        echo >>../durations
        expect 0 sweepdiff compare a --baseline old --iterations 1 --out-dir "../$group" --json -- \
            --splits 2 --group "$group" --durations-path "$PWD/../durations"
        json .sweeps.reused 0
    done
    refused "../1 ../2" "file of durations"
}

@test "shards may be chosen in PYTEST_ADDOPTS, and one is not taken for another from the cache" {
    local group
    # shellcheck disable=SC2016 # for the test's shell
    echo '  c: {run: sh bench.sh c $PYTEST_ADDOPTS, no_trace: true, iterations: 1}' >>.sweepdiff.yml
    git tag -d old
    commit "Add a test" old
    costs 2=100 3=100 4=100 5=100 6=100 7=150
    commit Slower
    for group in 1 2; do
        PYTEST_ADDOPTS="--splits 2 --group $group" expect $((group - 1)) \
            sweepdiff compare c --baseline old --out-dir "../shards/$group"
        stdout_has "shard $group of 2"
    done
    expect 1 sweepdiff merge ../shards
    stdout_has "1 of 6 points regressed"
}

@test "of several tests, one that failed in every shard is missed" {
    local group
    commit Nothing
    for group in 1 2; do
        expect 0 sweepdiff compare a b --baseline old --out-dir "../identical/$group" -- --splits 2 --group "$group"
    done
    expect 0 sweepdiff merge ../identical --out-dir ../merged --json
    json '[.tests[] | .test, .same_code]' '["a",true,"b",true]'
    [[ -e ../merged/b/regression_report.html ]]
    touch broken
    commit "Break b"
    for group in 1 2; do
        expect 2 sweepdiff compare a b --baseline old --iterations 1 --out-dir "../shards/$group" -- --splits 2 --group "$group"
    done
    refused ../shards "the shards of 'b'" "all are missing"
}

@test "a shard whose sides share no point has no verdict, but takes part in the merge" {
    costs 10=1 11=1 12=1 13=1 14=1 15=1 2=100 3=100 4=150 5=100 6=100 7=100
    commit "Add six sizes"
    shard 2 shards/1 1/2 --iterations 1
    stderr_has "no point in common" "'sweepdiff merge' still takes this shard"
    shard 0 shards/2 2/2 --iterations 1
    expect 1 sweepdiff merge ../shards --json
    json '.counts | [.compared, .regressions, .new]' '[6,1,6]'
}

@test "diff takes the shards of a sweep as one run, if they are all there" {
    local group
    for group in 1 2; do sweepdiff sweep a --out-dir "../old/$group" -- --splits 2 --group "$group"; done
    costs 0=100 1=100 2=100 3=100 4=150 5=100 6=100 7=100
    for group in 1 2; do sweepdiff sweep a --out-dir "../new/$group" -- --splits 2 --group "$group"; done
    expect 1 sweepdiff diff ../old ../new --json
    json '.counts | [.compared, .regressions, .new]' '[6,1,2]'
    expect 2 sweepdiff diff ../old ../new/1
    stderr_has "'../new/1' is not one whole run of a" "shard 2 of 2 is missing"
    expect 0 sweepdiff diff ../old/1/latest/a/a.csv ../new/1/latest/a/a.csv
    stderr_has "is only shard 1 of 2"
    expect 2 sweepdiff diff ../old '../{new/1,old/2}'
    stderr_has "differ in their commit or edits"
}
