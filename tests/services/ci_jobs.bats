#!/usr/bin/env bats
# action.yml and the job for GitLab, run by runner.py against the stand-in of forge.py. Compiling and
# apt are stood in for too: cmd/install.bats tries the package.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts expand their own variables; each test is a process

load ../cli/support/project
load ../cli/support/forge

setup() {
    new_project
    start_forge
    ROOT=$BATS_TEST_TMPDIR ORIGIN=$FORGE/git/team/project.git
    export RUNNER_CACHE=$ROOT/cache RUNNER_ARTIFACTS=$ROOT/artifacts RUNNER_ORIGIN=$ORIGIN
    unset SWEEPDIFF_HOME
    make_source
    # The runner has all that we have, but for sweepdiff.
    mkdir "$ROOT/bin"
    ln -s /usr/bin/* "$ROOT/bin"
    rm -f "$ROOT"/bin/{sweepdiff,sudo,apt-get}
    printf '#!/bin/sh\nexec "$@"\n' >"$ROOT/bin/sudo"
    cat >"$ROOT/bin/apt-get" <<'END'
#!/bin/sh
for word; do
    case $word in
    /*.deb) ln -s "$(cat "$word")" "$RUNNER_TEMP/bin/" && echo "install ${word##*/}" ;;
    [a-z]*) [ "$word" = update ] || [ "$word" = install ] || echo "install $word" ;;
    esac >>"$EVENTS"
done
END
    chmod +x "$ROOT"/bin/{sudo,apt-get}

    # The change is on "topic". "merge" is that merged into a main that has got slower meanwhile.
    sed -i '2i env -u CI_JOB_TOKEN >>"$EVENTS.env"' bench/run
    commit "Look around" base
    git switch -q -c topic
    echo 1000 1200 >bench/cycles
    commit "Slower"
    commit "A last touch"
    git switch -q main
    sed -i 's/\$small/$((2 * small))/' bench/run
    commit "Something else" target
    git switch -q -c merge
    git merge -q --no-edit topic
    git clone -q --bare . "$ORIGIN"
}

teardown() {
    stop_forges
}

# A copy of sweepdiff's source whose packages hold the path of a program.
make_source() {
    SOURCE=$ROOT/source
    mkdir -p "$SOURCE"/{cmd/packaging,cache,lib,sweeps}
    cp -r "$SOURCE_DIR/cmd/packaging/ci" "$SOURCE/cmd/packaging"
    cp "$SOURCE_DIR"/{action.yml,CMakeLists.txt} "$SOURCE"
    cat >"$SOURCE/dev" <<END
#!/bin/sh
echo "dev \$*" >>"\$EVENTS"
cd "\${0%/*}" && mkdir -p build
echo "$BUILD_DIR/sweepdiff" >build/sweepdiff_1_all.deb
echo "$BUILD_DIR/icount" >build/sweepdiff-icount_1_all.deb
END
    chmod +x "$SOURCE/dev"
    (cd "$SOURCE" && git init -q && commit Source)
}

# on_runner STATUS ARGUMENT...: runner.py, on a new machine whose workspace $CHECKOUT fills.
on_runner() {
    export RUNNER_TEMP
    RUNNER_TEMP=$(mktemp -d)
    rm -rf "$RUNNER_ARTIFACTS"
    mkdir "$RUNNER_TEMP"/{bin,home,work}
    (cd "$RUNNER_TEMP/work" && eval "${CHECKOUT:-}")
    expect "$1" env -C "$RUNNER_TEMP/work" HOME="$RUNNER_TEMP/home" CI_PROJECT_DIR="$RUNNER_TEMP/work" \
        RUNNER_NAME="${RUNNER_TEMP##*/}" GITHUB_STEP_SUMMARY="$RUNNER_TEMP/summary" PATH="$RUNNER_TEMP/bin:$ROOT/bin" \
        /usr/bin/python3 "$SOURCE_DIR/tests/cli/support/runner.py" "${@:2}"
    neither_has secret-of Traceback
    if grep -rl secret-of "$RUNNER_TEMP" "$EVENTS".* 2>/dev/null; then fail "a token was kept"; fi
}

# action STATUS COMMIT EVENT [INPUT=VALUE...]: in EVENT, which is jq, $ids has the id of each ref.
action() {
    on_github topic
    git for-each-ref --format='{"%(refname:short)": "%(objectname)"}' |
        jq -s "add as \$ids | $3" >"$GITHUB_EVENT_PATH"
    GITHUB_ACTIONS=true GITHUB_SHA=$(git rev-parse "$2") RUNNER_TOKEN=secret-of-${WHOSE:-workflow} \
        on_runner "$1" github "$SOURCE/action.yml" "${@:4}"
}

pull_request() {
    echo "{pull_request: {number: 7, base: {sha: \$ids.base},
        head: {sha: \$ids.topic, repo: {full_name: \"${1:-team/project}\"}}}}"
}

shared() {
    git -C "$ORIGIN" for-each-ref refs/sweepdiff/
}

@test "the action compiles once, gates a pull request, comments, shares, and reuses no wall time" {
    action 1 merge "$(pull_request)"
    stdout_has "status output: 1"
    neither_has ::warning
    same "$(events dev), $(events run | wc -w)" "package, 10"
    [[ $(events install) == *sweepdiff_1_all.deb* && -n $(shared) ]]
    same "$(headings)" "## REGRESSION: bench: 1 of 2 points regressed"
    [[ $(comments '.[0].body') == *"Something else"*", CI / perf. The full"* ]]
    grep -q '^## REGRESSION' "$RUNNER_TEMP/summary"
    [[ -s $(compgen -G "$RUNNER_ARTIFACTS/sweepdiff-*/bench/regression_report.html") ]]

    # This workflow has a shallow checkout of its own, and arguments with quotes.
    git switch -q topic
    commit $'Explain\n\nPerf-Accept: bench 21%'
    commit "Another touch"
    git switch -q -C merge target
    git merge -q --no-edit topic
    git push -qf "$ORIGIN" topic merge
    CHECKOUT="git clone -q --depth 1 -b merge file://$ORIGIN ." \
        action 0 merge "$(pull_request)" $'args=bench\n  --accept "$(touch $HOME/expanded) 1%"'
    same "$(events dev), $(events run | wc -w)" ", 10"
    same "$(headings)" "## ACCEPTED: bench: 1 of 2 accepted as slower"
    [[ ! -e $RUNNER_TEMP/home/expanded ]]

    echo >>"$SOURCE/CMakeLists.txt"
    action 2 merge "$(pull_request)" args=--no-such-flag
    same "$(events dev)" package
    [[ $(headings) == "## ERROR: no verdict on "* ]]
}

@test "a fork only reads, a failure to post changes no verdict, and a merge queue is gated" {
    WHOSE=fork action 1 merge "$(pull_request eve/project)" "args=--all --iterations 1"
    stdout_has "a fork's job cannot comment"
    neither_has ::warning
    grep -q 'Perf-Accept: bench 21%' "$RUNNER_TEMP/summary"
    expect 1 grep 'api\|receive-pack' "$FORGE/requests"
    grep -q 'upload-pack.* 200' "$FORGE/requests"

    events install
    cp "$SOURCE/build/sweepdiff_1_all.deb" mine.deb
    WHOSE=fork action 0 merge "$(pull_request)" "args=--all --iterations 1 --threshold 30%" \
        package="$PWD/mine.deb" packages="valgrind make"
    stdout_has "::warning::sweepdiff: the comment was not posted" "the results were not shared"
    same "$(events install)" "valgrind make mine.deb"
    same "$(shared)$(comments length)" 0

    action 1 merge '{merge_group: {base_sha: $ids.target}}' "args=--all --iterations 1" share=read
    stdout_has "1 of 2 points regressed" "No comment"
    same "$(shared)" ""
    action 1 topic '{before: $ids.base}' "args=--all --iterations 1" share=false
    stderr_has "Look around"
    # As under pull_request_target, where the checkout is the target.
    action 2 target "$(pull_request)" share=false
    stderr_has "does not hold the pull request's commit"
}

@test "a change cannot loosen its own rule, and a checkout left by another job is not judged" {
    local quick=("args=--all --iterations 1" share=false comment=false)
    git switch -q topic
    echo 'threshold: 50%' >>.sweepdiff.yml
    commit "Loosen the rule"
    git switch -q -C merge target
    git merge -q --no-edit topic
    git push -qf "$ORIGIN" topic merge
    action 1 merge "$(pull_request)" "${quick[@]}"
    stdout_has "::warning::sweepdiff: this change edits .sweepdiff.yml"
    action 0 merge "$(pull_request)" "${quick[@]}" "args=--all --iterations 1 --config-from=HEAD"

    git switch -q -c harmless base
    echo harmless >bench/name
    commit "Harmless"
    CHECKOUT="git clone -q -b harmless $PWD ." action 1 topic '{before: $ids.base}' "${quick[@]}"
    stderr_has "Loosen the rule"

    # The pull request's last commit is checked out, and its target is unknown.
    CHECKOUT="git clone -q -b topic $ORIGIN ." \
        action 2 merge "$(pull_request) | .pull_request.base.sha = \"1\" * 40" "${quick[@]}"
    stderr_has "does not hold the commit that the change is made on"
}

@test "GitLab's job gates both kinds of pipeline, with a token and as a fork without one" {
    on_gitlab merge
    git rev-parse topic >"$FORGE/head"
    export GITLAB_CI=true CI_JOB_NAME=sweepdiff CI_JOB_NAME_SLUG=sweepdiff
    export CI_PROJECT_URL=$FORGE_URL/team/project CI_MERGE_REQUEST_PROJECT_URL=$FORGE_URL/team/project
    export CI_JOB_TOKEN=secret-of-fork SWEEPDIFF_CI_SOURCE=$SOURCE CI_MERGE_REQUEST_DIFF_BASE_SHA=base
    CHECKOUT="git clone -q -b merge $ORIGIN ." SWEEPDIFF_TOKEN=secret-of-user \
        CI_MERGE_REQUEST_SOURCE_PROJECT_ID=5 CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target \
        CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=$(git rev-parse topic) \
        on_runner 1 gitlab "$SOURCE/cmd/packaging/ci/gitlab.yml"
    stdout_has "JUnit: .sweepdiff-ci/report/bench/regression_report.junit.xml"
    same "$(headings)" "## REGRESSION: bench: 1 of 2 points regressed"
    local before
    before=$(shared)
    [[ -n $before && $(events dev) == package ]]

    on_gitlab topic
    CHECKOUT="git clone -q -b topic $ORIGIN ." CI_PROJECT_URL=$FORGE_URL/eve/project \
        CI_MERGE_REQUEST_SOURCE_PROJECT_ID=6 on_runner 1 gitlab "$SOURCE/cmd/packaging/ci/gitlab.yml"
    stdout_has "## REGRESSION: bench: 1 of 2" "Look around"
    neither_has "were not fetched"
    same "$(events dev)$(shared)" "$before"
    [[ -s $RUNNER_ARTIFACTS/job/summary.md ]]
}
