#!/usr/bin/env bats
# Pooled worktrees borrow the user's objects, which git may repack or prune at any time.
# shellcheck disable=SC2016 # the commands are for the benchmark's shell

load ../../support/project

setup() {
    new_project
    export CHECKOUT=$PWD
}

# The build fails unless git finds its worktree whole and unchanged.
checked() {
    expect "$1" sweepdiff compare bench --json --baseline "${@:2}" \
        --build 'git fsck --no-dangling; git log --all -p >/dev/null; git diff --exit-code HEAD'
}

prune() {
    git reflog expire --expire=now --all
    git gc -q --prune=now
}

@test "trees outlive the pruning of a measured branch that was rewritten, then deleted" {
    git checkout -qb topic
    echo "1000 1500" >bench/cycles
    commit "Slow"
    checked 1 A
    local gone
    gone=$(git rev-parse HEAD)
    echo "1000 1001" >bench/cycles
    git commit -qa --amend -m "Not slow"
    prune
    run ! git cat-file -e "$gone"
    checked 0 A

    git checkout -q main
    git branch -qD topic
    prune
    version B 1300 1000
    git repack -adq
    checked 1 A --refresh
    json '[.points[0].current, .counts.regressions]' '[1300,1]'
    same "$(find "$SWEEPDIFF_HOME/worktrees" -maxdepth 2 -name tree | wc -l)" 2
}

@test "measured edits outlive the pruning of the commit under them" {
    echo old >bench/data
    commit "Data"
    echo "1000 1500" >bench/cycles
    checked 1 A --dirty
    echo new >bench/data
    git commit -q --amend -m "Other data" bench/data
    prune
    checked 1 A --dirty
    json '[.sweeps.planned, .points[0].current]' '[6,1500]'
}

@test "git gc in the middle of a comparison changes nothing" {
    version B 1000 1500
    git repack -adq
    expect 1 sweepdiff compare --baseline A --json --run '
        git -C "$CHECKOUT" commit -q --allow-empty -m More
        git -C "$CHECKOUT" gc -q --prune=now
        git show HEAD:bench/cycles | cmp - bench/cycles
        bench/run'
    json .counts.regressions 1
}

@test "the orders of Slurm jobs that are still queued stay, though their submitter is gone" {
    local batches=$SWEEPDIFF_HOME/slurm/v1/batches/000000000000000
    mkdir -p "$batches"{1,2,3,4}
    touch "$batches"{1,2,3,4}/1.order "$batches"1/2.order "$batches"2/1.log
    echo measured | tee "$batches"{1,3}/1.log
    touch -d '31 days ago' "$batches"4
    expect 0 sweepdiff cache gc --json
    json '[.in_use, .removed] | map(.slurm_batches.count)' '[2,2]'
    same "$(echo "$batches"*/1.order)" "$(echo "$batches"{1,2}/1.order)"
}
