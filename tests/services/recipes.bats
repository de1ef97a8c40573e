#!/usr/bin/env bats
# The recipes of docs/guide/ci.md, as they are written there.

load ../cli/support/project

setup() {
    # Before HOME is replaced, so that micromamba has the user's settings and package cache.
    [[ $BATS_TEST_DESCRIPTION != *actionlint* ]] || need_actionlint
    new_project
    ORIGIN=$BATS_TEST_TMPDIR/origin.git
    git clone -q --bare . "$ORIGIN"
    git remote add origin "$ORIGIN"
    git fetch -q origin
}

need_actionlint() {
    local prefix=$SOURCE_DIR/build/actionlint
    PATH=$PATH:$prefix/bin
    ! command -v actionlint >/dev/null || return 0
    command -v micromamba >/dev/null || skip "neither actionlint nor micromamba is installed"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge actionlint
}

# recipe NAME: prints the code block that holds the comment "# NAME".
recipe() {
    awk -v name="# $1" '
        /^```/ { if (found) printf "%s", block; block = ""; found = 0; next }
        { block = block $0 "\n"; found = found || $0 == name }' "$SOURCE_DIR/docs/guide/ci.md" | grep .
}

# A slowdown on "topic", and "merge", which is that merged into a main that has moved on.
propose() {
    git switch -q -c topic
    echo 1000 1200 >bench/cycles
    commit "$1"
    commit "A last touch"
    git switch -q main
    commit "Something else" target
    git switch -q -c merge
    git merge -q --no-edit topic
}

@test "the GitHub workflow, the inputs of the action and its steps pass actionlint" {
    mkdir -p .github/workflows action
    cp "$SOURCE_DIR/action.yml" action
    recipe .github/workflows/perf.yml >perf.yml
    mv perf.yml .github/workflows
    sed 's|OWNER/sweepdiff@main|./action, with: {args: bench, share: read}|' .github/workflows/perf.yml \
        >.github/workflows/local.yml
    # actionlint reads steps only in a workflow.
    {
        printf 'on:\n  workflow_call:\n    inputs:\n'
        sed -n '/^inputs:/,/^outputs:/s/^  \([a-z]*\):$/      \1: {type: string}/p' action/action.yml
        printf 'jobs:\n  steps_of_action:\n    runs-on: ubuntu-24.04\n'
        sed -n '/^  steps:/,$s/^./  &/p' action/action.yml
    } >.github/workflows/steps.yml
    expect 0 actionlint
}

@test "shallow checkouts are measured, and see only the trailers that they hold" {
    propose $'Slower\n\nPerf-Accept: bench 25%'
    expect 0 sweepdiff compare --all --baseline HEAD^1
    git clone -q --depth 2 "file://$PWD" ../two
    git clone -q --depth 1 --branch topic "file://$PWD" ../one
    local base
    base=$(git rev-parse A)
    cd ../two
    expect 1 sweepdiff compare --all --baseline HEAD^1
    cd ../one
    git fetch -q --depth 1 origin "$base"
    expect 1 sweepdiff compare --all --baseline "$base"
}

@test "the hook stops a slowdown in any pushed branch, and lets all else through" {
    recipe .git/hooks/pre-push >hook
    chmod +x hook && mv hook .git/hooks/pre-push
    git switch -q -c fine
    version B 1000 1010
    git switch -q -c slow main
    version C 1000 1200
    git switch -q main
    expect 1 git push origin fine slow
    stdout_has PASS REGRESSION
    same "$(git -C "$ORIGIN" branch --format '%(refname:short)')" main

    expect 0 git push origin fine
    git tag -a -m Release v1 main
    expect 0 git push origin :fine v1 main:copy
    neither_has Comparing pre-push

    git switch -q slow
    commit $'Explain\n\nPerf-Accept: b* tile_cnt=16 25%'
    expect 0 git push origin slow
    stdout_has "1 of 2 accepted"
    git switch -q --orphan pages
    commit "Unrelated"
    expect 0 git push origin pages
    stderr_has "no baseline"
}

@test "the cron line is silent on a quiet night, and reports a regression once" {
    local line
    line=$(recipe crontab | sed -n 's/^0 2 \* \* \* //p')
    git tag v1.0
    version B 1000 1010
    git push -q --tags origin main
    git clone -q "$ORIGIN" ~/project
    expect 0 sh -c "$line"
    same "$output" ''
    version C 1000 1300
    git push -q origin main
    expect 0 sh -c "$line"
    stdout_has REGRESSION "Version C"
    expect 0 sh -c "$line"
    same "$output" ''
}
