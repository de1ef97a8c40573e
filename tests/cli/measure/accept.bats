#!/usr/bin/env bats
# Merging an intended slowdown.

load ../support/project

setup() {
    new_project
    version B 1100 1300
}

trailer() {
    commit "$(printf 'Trade speed for accuracy\n\n%s' "$1")"
}

@test "a trailer accepts regressions up to its limit, without measuring again" {
    between 1 A HEAD
    trailer "Perf-Accept: bench 30%"
    between 0 A HEAD --json
    json '[.verdict, .counts.regressions, .counts.accepted, .sweeps.measured]' '["pass",0,2,0]'
    between 0 A HEAD
    stdout_has "2 of 2 accepted as slower" "Accepted" "+30.00%"
    stderr_has "Perf-Accept in $(git rev-parse --short=12 HEAD)"
}

@test "a regression over the limit still fails" {
    trailer "perf-accept: bench 29.9%"
    between 1 A HEAD --json --out-dir ../out
    json '[.counts.regressions, .counts.accepted]' '[1,1]'
    stderr_has "but not 1 over its limit"
    same "$(cut -d, -f5 ../out/*.regressions.csv | paste -sd ' ')" "delta_pct 30.00"
}

@test "a filter and a test's name narrow what is accepted" {
    between 1 A B --accept 'bench tile_cnt=16 50%' --json
    json '[.points[] | [.status, .configuration.tile_cnt]]' '[["regression","8"],["accepted","16"]]'
    between 1 A B --accept 'other 50%'
    between 0 A B --accept 'b* tile_cnt=16 50%' --accept 10%
}

@test "a trailer that the baseline has too accepts nothing" {
    trailer "Perf-Accept: bench 50%"
    git tag accepted
    version C 1200 1300
    between 1 accepted C
}

@test "a trailer inside a merged branch counts" {
    git checkout -qb topic
    trailer "Perf-Accept: bench 50%"
    git checkout -q main
    git merge -q --no-ff -m Merge topic
    between 0 A HEAD
}

@test "a limit that is no percentage is explained" {
    trailer "Perf-Accept: bench"
    between 1 A HEAD
    stderr_has "accepts nothing" "<test> [filter] <max%>"
    between 2 A B --accept 'bench 20'
    stderr_has "does not end in a percentage"
}

# Leaves a commit tagged "slow" that costs 4% or more, and accepts 50%.
accepted_slowdown() {
    git reset -q --hard A
    echo "$1 1000" >bench/cycles
    commit $'Slow down\n\nPerf-Accept: bench 50%' slow
}

@test "a commit that was reverted accepts nothing, until that is reverted" {
    accepted_slowdown 1200
    git revert --no-edit slow >/dev/null
    git tag revert
    version later 1150 1000
    between 1 A later
    stderr_has "accepts nothing: $(git rev-parse --short=12 revert) reverted that commit"
    git reset -q --hard revert
    git revert --no-edit revert >/dev/null
    between 0 A HEAD
}

@test "a revert is known without its message, also in a partial clone" {
    accepted_slowdown 1200
    version back 1000 1000
    version later 1150 1000
    between 1 A later
    git config uploadpack.allowFilter true
    git clone -q --filter=blob:none "file://$PWD" ../partial
    cd ../partial
    between 1 A later
    stderr_has 'reverted that commit'
}

@test "a reverted merge accepts nothing, and a commit that was only built on still does" {
    accepted_slowdown 1200
    version more 1250 1000
    between 0 A more
    git checkout -q -b trunk A
    git merge -q --no-ff -m Merge more
    git revert --no-edit -m 1 HEAD >/dev/null
    version later 1150 1000
    between 1 A later
}

@test "in a history, a step that was accepted does not fail for being reverted later" {
    accepted_slowdown 1100
    git revert --no-edit slow >/dev/null
    expect 0 sweepdiff history --range A..HEAD
    stdout_has Accepted
}

@test "a reverted commit excuses no part of a history's creep" {
    accepted_slowdown 1040
    git revert --no-edit slow >/dev/null
    version C 1030 1000
    version D 1060 1000
    expect 1 sweepdiff history --range A..D --json
    json '[.creep[].kind]' '["regression"]'
}
