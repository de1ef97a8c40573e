#!/usr/bin/env bats
# --executor slurm, on a real cluster.

load ../cli/support/history
load cluster

setup_file() {
    start_cluster
}

teardown_file() {
    stop_cluster
}

# On n2 everything costs twice as much, so any difference across nodes is a false step. A run waits
# while the file $HOLD.<version> exists.
setup() {
    new_project
    export HOLD=$BATS_TEST_TMPDIR/hold
    cat >bench/run <<'END'
#!/usr/bin/env bash
read -r name <bench/name
read -r small large <bench/cycles
echo "run $name" >>"$EVENTS"
echo "$SLURMD_NODENAME $PWD" >>"$EVENTS.places"
while [[ -e $HOLD.$name ]]; do
    echo "$SLURM_JOB_ID" >"$HOLD.job$SLURM_JOB_ID"
    sleep 0.1
done
factor=${SLURMD_NODENAME#n}
echo 'tile_cnt,marker,mean(L1_TO_L1)'
echo "8,TILE_LOOP,$((small * factor))"
echo "16,TILE_LOOP,$((large * factor))"
END
    git tag -d A
    version A 1000 1000
}

teardown() {
    cancel_jobs
}

# fleet STATUS ARGUMENT...
fleet() {
    expect "$1" on_cluster sweepdiff "${@:2}" --executor slurm
}

# Starts the same, with Ctrl-C working as it does in a terminal, and leaves its id in ../pid.
start_fleet() {
    on_cluster env --default-signal=INT sh -c 'echo $$ >../pid; exec sweepdiff "$@"' - "$@" \
        --executor slurm >../stdout 2>../stderr 3>&- &
    started=$!
}

# Waits for that, as `expect` would have.
join_fleet() {
    status=0
    wait "$started" || status=$?
    # shellcheck disable=SC2034 # read by stderr_has
    output=$(cat ../stdout) stderr=$(cat ../stderr)
    same "$status" "$1"
}

jobs_are_held() {
    (($(compgen -G "$HOLD.job*" | wc -l) >= $1))
}

# Cancels the job that is the Nth to be held.
cancel_held_job() {
    await "a job to be held" jobs_are_held "$1"
    on_cluster scancel "$(compgen -G "$HOLD.job*" | sed 's/.*job//' | sort -n | tail -1)"
}

@test "the cluster listens on loopback alone" {
    run on_cluster ss --no-header --listening --tcp --numeric --processes
    same "$(awk '/slurm/ { sub(/:[0-9]+$/, "", $4); print $4 }' <<<"$output" | paste -sd ' ')" \
        "127.0.0.1 127.0.0.1 127.0.0.1"
}

@test "200 commits on two unequal nodes name exactly the planted steps, though a job is cancelled" {
    plant_history
    touch "$HOLD.c48" "$HOLD.c160"
    SWEEPDIFF_HOST=login start_fleet history bench --range A..main --max-jobs 2 --json
    cancel_held_job 2
    await "the retry" grep -q 'submitting it once more' ../stderr
    rm "$HOLD.c48" "$HOLD.c160"
    join_fleet 1
    stderr_has "submitted 25 pairs in 2 Slurm jobs"
    names_the_planted_commits
    json '.tests[0].hosts | sort' '["n1","n2"]'

    # Worktrees are the node's own, and are gone with the job.
    same "$(grep -vc " $TMPDIR/sweepdiff-job-" "$EVENTS.places")" 0
    await "the jobs to end" queue_is_empty
    same "$(ls "$TMPDIR")$(ls "$SWEEPDIFF_HOME/slurm/v1/batches")" ""

    events run
    fleet 1 history bench --range A..main --json
    names_the_planted_commits
    json .sweeps.measured 0
    neither_has submitted
    same "$(events run)" ""
}

@test "gaps are bridged and creep is confirmed on the nodes" {
    version B 1030 1000
    broken C
    broken D
    version E 1060 1200
    fleet 1 history bench --range A..E --max-jobs 2 --json
    same "$(tags_of '.gaps[].at')" "C D"
    same "$(tags_of '.changes[], .creep[] | .from, .at')" "B E A E"
    json '[.changes[], .creep[] | .delta_pct]' '[20,6]'
    json '.gaps[0].reason | test("^on n[12], ")' true
    [[ -f $(jq -r '.gaps[0].log' <<<"$output") ]]
}

# shellcheck disable=SC2016 # the build expands it
@test "a build that fails on one node is tried on another" {
    sed -i 's|build: |build: test $SLURMD_NODENAME != n1 \&\& |' .sweepdiff.yml
    version B 1100 1000
    fleet 1 history bench --range A..B --json
    json '[.gaps, .changes[].host]' '[[],"n2"]'
}

@test "Ctrl-C cancels the jobs, and a rerun submits only what is missing" {
    version B 1000 1001
    version C 1100 1001
    version D 1100 1002
    touch "$HOLD.C"
    start_fleet history bench --range A..D --partition first --json
    await "a job to be held" jobs_are_held 1
    kill -INT "$(cat ../pid)"
    join_fleet 130
    await "the jobs to be cancelled" queue_is_empty

    rm "$HOLD.C"
    fleet 1 history bench --range A..D --partition first --max-jobs 1 --json
    stderr_has "submitted 2 pairs in 1 Slurm job"
    same "$(tags_of '.changes[].at')" C
    json '.tests[0].hosts' '["n1"]'
}

@test "a job that is lost twice ends in an error, not in a gap" {
    version B 1100 1000
    touch "$HOLD.B"
    start_fleet history bench --range A..B --since-last
    cancel_held_job 1
    cancel_held_job 2
    join_fleet 2
    stderr_has "its job was lost twice" "CANCELLED"
    [[ ! -e $SWEEPDIFF_HOME/nights ]]
}

@test "compare spreads its tests, names each one's node, and takes uncommitted edits along" {
    printf '  other:\n    run: bench/run\n  failing:\n    run: exit 7\n' >>.sweepdiff.yml
    echo 1100 1000 >bench/cycles
    fleet 2 compare --all --baseline A --dirty --constraint new --max-jobs 1 --json
    json '[.tests[] | [.verdict, .host, .points[0].current]]' \
        '[["regression","n2",2200],["regression","n2",2200],["error",null,null]]'
    json '.tests[0].sweeps | [.measured, .reused]' '[10,0]'
    stderr_has "status 7"

    fleet 1 compare bench other --baseline A --dirty --constraint new --json
    json '[.tests[].sweeps.measured]' '[0,0]'
    fleet 1 compare bench other --baseline A --dirty --gres card:1 --refresh --max-jobs 1 --max-time brief --json
    json '[.tests[] | .host, .sweeps.measured]' '["n2",10,"n2",10]'
}

@test "what Slurm refuses is reported in its words, and a dry run submits nothing" {
    version B 1100 1000
    fleet 2 history bench --range A..B --partition absent
    stderr_has "Slurm did not take a job" "invalid partition" "sinfo"
    fleet 0 history bench --range A..B --dry-run --json
    json .sweeps.planned 6
    queue_is_empty
}

@test "a node measures with the meter that was asked for" {
    [[ -d $BUILD_DIR/icount ]] || skip "sweepdiff-icount was not built"
    version B 3000 1000
    local options=(compare --baseline A --time --iterations 1 --threshold 50% --json)
    # shellcheck disable=SC2016 # the benchmark's shell expands it
    options+=(--run 'read -r lines _ <bench/cycles; seq "${lines}00" >/dev/null')
    fleet 1 "${options[@]}" --meter instructions,cpu --min-delta 9s,blocked_time=9s
    json '[.meter, [.points[].run_type], (.unchanged | length)]' '["instructions,cpu",["instructions"],2]'
}

@test "a node's finding that both sides are the same code comes back, and is remembered" {
    sed -i /no_trace/d .sweepdiff.yml
    echo words >bench/notes
    commit "Add notes" B
    for runs in A ""; do
        fleet 0 compare bench --baseline A --current B --json
        json .same_code true
        same "$(events run)" "$runs"
    done
}

@test "a partition that lets jobs share a node is named, and no token goes to a job" {
    version B 1100 1000
    # shellcheck disable=SC2016 # the job's shell expands it
    GITHUB_TOKEN=secret-of-workflow fleet 1 compare --baseline A --iterations 1 --run bench/run \
        --build 'scontrol show job $SLURM_JOB_ID >$EVENTS.job; env >>$EVENTS.job' --partition shared \
        --out-dir ../out
    grep -q "may have shared the node: the partition 'shared'" ../out/summary.md
    grep -q "may have shared the node" ../out/regression_report.html
    stderr_has "the partition 'shared' has OverSubscribe=FORCE:2, so other jobs may share a node"
    grep -q OverSubscribe=YES "$EVENTS.job"
    expect 1 grep -rl secret-of "$BATS_TEST_TMPDIR" "$CLUSTER/state"
}
