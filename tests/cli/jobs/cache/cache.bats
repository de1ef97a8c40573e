#!/usr/bin/env bats
# cache list, verify and gc.

load ../../support/scripted
load ../../support/faults

setup() {
    new_scripted_project
    version B 1000 1010
    version C 1000 1500
}

# in_home FOLDER [FIND TEST...]: the files there, with their checksums.
# shellcheck disable=SC2153 # set by isolate
in_home() {
    find "$SWEEPDIFF_HOME/$1" -type f "${@:2}" -exec cksum {} + | sort -k 3
}

count() {
    in_home store -name "$1" | wc -l
}

# C's second run is fast, so that the comparison needs confirming runs.
confirmed_regression() {
    # shellcheck disable=SC2016
    script '[[ $name$k != C1 ]] || large=1000'
    between 1 A C
    script ''
}

# Leaves a comparison in the middle of a run, until "resume".
start_and_pause() {
    mkfifo ../paused ../resume
    script "if [[ -p $PWD/../paused ]]; then echo >$PWD/../paused; read -r <$PWD/../resume; fi"
    sweepdiff compare bench --baseline A --current C >/dev/null 2>&1 3>&- &
    paused=$!
    read -r <../paused
    rm ../paused
}

resume() {
    echo >../resume
    status=0
    wait "$paused" || status=$?
    same "$status" 1
}

@test "without a home folder there is nothing to show, check or free, and none is made" {
    cd ..
    expect 0 sweepdiff cache list
    stdout_has "No runs"
    expect 0 sweepdiff cache verify --json
    json '[.schema_version, .verdict]' '[1,"pass"]'
    expect 0 sweepdiff cache gc --runs --all
    [ ! -e "$SWEEPDIFF_HOME" ]
}

@test "list groups runs by test, arch and host, and sizes the rest" {
    export SWEEPDIFF_HOST=first
    between 0 A B
    between 0 B A --refresh
    between 0 A B --refresh
    SWEEPDIFF_HOST=second between 1 A C --arch other --iterations 1
    expect 0 sweepdiff cache list --json
    json '.tests | map([.test, .arch, .host, .commits, .runs, .unused])' \
        '[["bench","native","first",2,18,6],["bench","other","second",2,2,0]]'
    json '[.kinds.runs.count, .kinds.records.count, .kinds.worktrees.count]' '[20,3,2]'
    json '.kinds.runs.bytes' "$(find "$SWEEPDIFF_HOME" -name '*.run' -printf '%b\n' |
        awk '{ sum += $1 * 512 } END { print sum }')"
    json '.tests[0] | .oldest < .newest and now - .oldest < 600' true
    expect 0 sweepdiff cache list --host second
    stdout_has "bench  other  second"
    neither_has first worktrees
}

@test "verify names each damaged file and what follows, and changes nothing unasked" {
    confirmed_regression
    expect 0 sweepdiff history bench --range A..B --since-last
    expect 0 sweepdiff cache verify --json
    json '.checked | keys' '["confirming_runs","nights","records","runs"]'

    run=$(find "$SWEEPDIFF_HOME/store/v1/comparisons" -name '*.run' | head -n 1)
    night=$(find "$SWEEPDIFF_HOME/nights" -type f)
    truncate -s -1 "$run" "$night"
    before=$(fingerprint "$SWEEPDIFF_HOME")
    expect 1 sweepdiff cache verify
    stdout_has "damaged: $run" "damaged: $night" "starts from --range" "2 damaged" --repair
    same "$(fingerprint "$SWEEPDIFF_HOME")" "$before"

    expect 1 sweepdiff cache verify --repair --json
    json '.findings | map([.state, .kind])' \
        '[["damaged","nights"],["damaged","confirming_runs"],["incomplete","records"]]'
    [[ -f $run.aside && ! -e $night ]]
    expect 0 sweepdiff cache verify
    stdout_has "0 damaged, 1 incomplete"
    expect 0 sweepdiff cache gc --json
    json '[.removed.records.count, .removed.runs_aside.count]' '[0,0]'
    expect 0 sweepdiff cache gc --runs --unused --json
    json '.removed | [.records.count, .runs_aside.count, .runs.count]' '[1,1,0]'
    expect 0 sweepdiff cache verify --json
    json '[.findings, .checked.confirming_runs]' '[[],null]'
    between 1 A C
}

@test "gc frees what can be made again, and keeps every result" {
    confirmed_regression
    expect 0 sweepdiff history bench --range A..B --since-last
    echo '1000 1020' >bench/cycles
    expect 0 sweepdiff compare bench --baseline A --dirty
    cd "$SWEEPDIFF_HOME"
    id=0123456789abcdef
    mkdir -p unpublished/$id/bench slurm/v1/batches/$id sfpi/7.0 shared-outputs builds/v1/01
    folder=$(dirname "$(find store -name record | head -n 1)")
    touch unpublished/$id/bench/bench.csv slurm/v1/batches/$id/1.log sfpi/7.0/sfpi.version \
        shared-outputs/$id$id builds/v1/01/$id$id "$folder/.tmp-fedcba9876543210"
    kept() { for name in store nights unpublished reports sfpi shared-outputs locks; do in_home $name; done; }
    before=$(kept)
    touch -d '2 hours ago' "$folder/.tmp-$id"

    everything=$(fingerprint .)
    expect 0 sweepdiff cache gc --dry-run --json
    planned=$(jq -c .removed <<<"$output")
    same "$(fingerprint .)" "$everything"
    expect 0 sweepdiff cache gc --json
    json .removed "$planned"
    json '.removed | map_values(select(.count > 0)) | keys' \
        '["builds","logs","objects","slurm_batches","temporary","worktrees"]'
    same "$(kept)" "$before"
    same "$(find worktrees repos builds logs slurm -type f -printf '%f\n' | uniq)" "lease-$UID.lock"

    cd "$OLDPWD"
    between 1 A C --json
    json .sweeps.measured 0
    expect 0 sweepdiff compare bench --baseline A --dirty --refresh
}

@test "gc removes runs only when told to, and told which" {
    without_sanitizers
    between 0 A B
    expect 2 sweepdiff cache gc --runs
    stderr_has "needs a choice"
    expect 2 sweepdiff cache gc --older-than 1ms
    stderr_has "only with --runs"
    expect 2 sweepdiff cache gc --runs --older-than 30
    stderr_has "with a unit"
    expect 2 sweepdiff cache gc --runs --older-than 6m
    stderr_has "months or minutes" 6min
    expect 2 sweepdiff cache gc --runs --all --test bench
    expect 2 sweepdiff cache gc bench --runs --all
    expect 2 sweepdiff cache list --runs --all
    expect 2 sweepdiff cache verify --test bench
    expect 2 sweepdiff cache --json
    json .verdict error
    for choice in --older-than={1h,6min} --test=other --arch=other --host=other --unused; do
        expect 0 sweepdiff cache gc --runs "$choice"
        stderr_has "no run fits"
    done
    expect 0 sweepdiff cache gc --runs --all --dry-run
    stdout_has "Would free"
    same "$(count '*.run')" 6
    expect 0 sweepdiff cache gc --runs --all --reports
    same "$(find "$SWEEPDIFF_HOME"/{store,reports} -mindepth 1)" ""
}

@test "a record and its confirming runs go with any run that it needs" {
    between 0 A B --arch other
    others=$(in_home store)
    confirmed_regression
    (($(count '*.run') > 12))
    expect 0 sweepdiff cache gc --runs --arch native --test bench --test other
    same "$(in_home store)" "$others"
    between 1 A C --json
    json .sweeps.reused 0
}

@test "--older-than takes the old runs alone, and the rest are still used" {
    without_sanitizers
    FAULT_DAYS_AGO=91 expect 0 shimmed compare bench --baseline A --current B --iterations 3
    FAULT_DAYS_AGO=89 expect 1 shimmed compare bench --baseline B --current C --max-age 9d --iterations 3
    expect 0 sweepdiff cache gc --runs --older-than 90d --json
    json '[.removed.runs.count, .removed.records.count]' '[6,2]'
    between 1 B C --max-age 90d --iterations 3 --json
    json .sweeps.reused 3
}

@test "--unused takes hidden runs that no record needs, and never brings one back into use" {
    between 0 A B --iterations 1
    between 0 A B --iterations 1 --refresh
    between 0 A B --iterations 1 --refresh --threshold 6%
    expect 0 sweepdiff cache gc --runs --unused --json
    json '[.removed.runs.count, .removed.records.count]' '[2,0]'

    find "$SWEEPDIFF_HOME" -name '000003-*.run' -exec truncate -s 9 {} +
    expect 1 sweepdiff cache verify --repair
    expect 0 sweepdiff cache gc --runs --unused
    between 0 A B --iterations 1 --threshold 7% --json
    json .sweeps.reused 0
}

@test "--unused keeps what a record may need when it, or its folder, cannot be read" {
    confirmed_regression
    between 1 A C --iterations 1 --refresh
    before=$(in_home store)
    export FAULT_KIND=EIO FAULT_AT=1
    FAULT_CALLS=list FAULT_PATHS='*/comparisons' expect 2 shimmed cache gc --runs --unused
    same "$(in_home store)" "$before"
    for FAULT_AT in 1 2; do
        FAULT_CALLS=read FAULT_PATHS='*/record' expect 2 shimmed cache gc --runs --unused
        stderr_has "hidden runs are kept"
        same "$(in_home store)" "$before"
    done
}

@test "a Slurm outcome goes only when its record is known to be gone" {
    without_sanitizers
    key=0123456789abcdef0123456789abcdef
    mkdir -p "$SWEEPDIFF_HOME"/{slurm/v1/pairs,store/v1}
    cd "$SWEEPDIFF_HOME"
    printf 'record %s\n\n' $key >slurm/v1/pairs/$key
    # A loop stands for a folder that cannot be searched, since root can search any.
    ln -s comparisons store/v1/comparisons
    expect 0 sweepdiff cache gc
    [ -e slurm/v1/pairs/$key ]
    rm store/v1/comparisons
    expect 0 sweepdiff cache gc
    [ ! -e slurm/v1/pairs/$key ]
}

@test "gc leaves what is not sweepdiff's, and follows no link" {
    export WORK_ROOT=$SWEEPDIFF_HOME
    between 0 A B
    cd "$SWEEPDIFF_HOME"
    id=0123456789abcdef
    theirs=(notes.txt .tmp-"$id" logs/bench/server.log "repos/$id/main.c" repos/mine/objects/x
        builds/v1/01/mine store/v2/runs/x store/v1/notes worktrees/feature/label
        worktrees/sweepdiff-007/label slurm/job.sh
        reports/native/bench/0123456789ab_vs_0123456789ab_runtime/regression_report.md
        "$(dirname "$(find reports -name '*.md')")/remarks.md"
        "$(dirname "$(find store -name '*.run' | head -n 1)")/mine.run"
        "../outside/$id$id" ../outside/0123456789ab_01234567_run.log ../outside/objects/x)
    for file in "${theirs[@]}"; do mkdir -p "$(dirname "$file")" && touch -d 2020-01-01 "$file"; done
    for link in builds/v1/02 logs/linked repos/fedcba9876543210 worktrees/sweepdiff-008 \
        worktrees/sweepdiff-000/tree/link; do
        ln -s "$PWD/../outside" "$link"
    done
    expect 0 sweepdiff cache gc --runs --all --reports --json
    json '[.removed.runs.count, .removed.reports.count, .removed.worktrees.count]' '[6,6,2]'
    stderr_has "logs/linked' is a link"
    ls "${theirs[@]}"
}

@test "gc knows every file that any command leaves" {
    without_sanitizers
    expect 1 sweepdiff bisect bench --good A --bad C
    expect 1 sweepdiff history bench --range A..C
    expect 0 sweepdiff noise bench --iterations 2
    add_slower_sweep
    expect 1 sweepdiff "${ON_MODEL[@]}"
    expect 0 sweepdiff trace perf_eltwise_binary "${ON_MODEL[@]: -2}"
    printf 'size,marker,mean(X)\n1,LOOP,10\n2,LOOP,20\n' >../sweep.csv
    expect 0 sweepdiff impact ../sweep.csv
    expect 0 sweepdiff cache gc --runs --all --reports
    same "$(find "$SWEEPDIFF_HOME" -type f ! -name '*.lock' -printf '%P\n')" locks/in-use
}

@test "gc leaves a linked pool alone" {
    without_sanitizers
    WORK_ROOT=$PWD/../elsewhere between 0 A B
    ln -s ../elsewhere/worktrees "$SWEEPDIFF_HOME/worktrees"
    before=$(fingerprint ../elsewhere)
    expect 0 sweepdiff cache gc
    same "$(fingerprint ../elsewhere)" "$before"
    WORK_ROOT=$PWD/../elsewhere expect 0 sweepdiff cache gc --json
    json .removed.worktrees.count 2
}

@test "gc leaves what a running comparison may need" {
    start_and_pause
    expect 0 sweepdiff cache gc --reports --json
    json '[.bytes, .in_use.worktrees.count, .in_use.logs.count]' '[0,2,3]'
    resume
}

@test "gc waits for a running comparison before it removes runs" {
    without_sanitizers
    between 0 A B
    start_and_pause
    sweepdiff cache gc --runs --all >/dev/null 2>../waiting 3>&- &
    gc=$!
    until grep -q "waiting for the cache" ../waiting; do kill -0 $gc && sleep 0.01; done
    same "$(count '*.run')" 6
    resume
    wait $gc
    same "$(count '*')" 0
}
