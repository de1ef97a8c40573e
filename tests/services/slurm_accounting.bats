#!/usr/bin/env bats
# --executor slurm where there is a database: on another cluster than the default, under a quota.

load ../cli/support/history
load cluster

# The default cluster, "login", has no controller, so any question put to it fails.
setup_file() {
    start_cluster with_accounting
    sed -e 's/^ClusterName=.*/ClusterName=login/' -e 's/^SlurmctldPort=.*/SlurmctldPort=19999/' \
        "$SLURM_CONF" >"$CLUSTER/login.conf"
}

teardown_file() {
    stop_cluster
}

setup() {
    new_project
    export HOLD=$BATS_TEST_TMPDIR/hold
    # shellcheck disable=SC2016 # the benchmark expands them
    sed -i '2i while [[ -e $HOLD ]]; do touch "$HOLD.held"; sleep 0.1; done' bench/run
    git tag -d A
    version A 1000 1000
    version B 1000 1001
    version C 1000 1200
    version D 1000 1201
}

teardown() {
    cancel_jobs
}

has_quota() {
    on_cluster scontrol show assoc_mgr flags=assoc | grep -q "MaxSubmitJobs=$1("
}

set_quota() {
    on_cluster sacctmgr -i modify user "$(id -un)" set MaxSubmitJobs="$1"
    await "the quota" has_quota "$1"
}

# Starts a history from the login node, and leaves its id in ../pid.
start_history() {
    SLURM_CONF=$CLUSTER/login.conf SBATCH_CLUSTERS='test' on_cluster env --default-signal=INT \
        sh -c 'echo $$ >../pid; exec sweepdiff "$@"' - history bench --range A..D --executor slurm \
        --json >../stdout 2>../stderr 3>&- &
    started=$!
}

join_history() {
    status=0
    wait "$started" || status=$?
    # shellcheck disable=SC2034 # read by stderr_has
    output=$(cat ../stdout) stderr=$(cat ../stderr)
    same "$status" "$1"
}

@test "jobs on another cluster are cancelled and followed there, one at a time under a quota" {
    set_quota 1
    touch "$HOLD"
    start_history
    await "a job to be held" test -e "$HOLD.held"
    kill -INT "$(cat ../pid)"
    join_history 130
    neither_has "cannot cancel"
    await "the jobs to be cancelled" queue_is_empty

    rm "$HOLD"
    start_history
    join_history 1
    stderr_has "submitting 3 pairs in 3 Slurm jobs" "the quota of submitted jobs is full"
    neither_has undone "does not answer" OverSubscribe
    same "$(tags_of '.changes[].at')" C
}

@test "a quota of no jobs is an error, and no endless wait" {
    set_quota 0
    start_history
    join_history 2
    stderr_has AssocMaxSubmitJobLimit SBATCH_ACCOUNT
}
