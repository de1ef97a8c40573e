#!/usr/bin/env bats
# 'sweepdiff comment', against a stand-in on loopback.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts expand their own variables; each test is a process

load ../../support/project
load ../../support/forge

setup() {
    new_project
    start_forge
    version B 1000 1200
    OUT=$BATS_TEST_TMPDIR/out
}

teardown() {
    stop_forges
}

# gate STATUS
gate() {
    expect "$1" sweepdiff compare bench --baseline A --iterations 1 --out-dir "$OUT"
}

# post STATUS [OPTION...]
post() {
    expect "$1" sweepdiff comment "$OUT" "${@:2}"
    neither_has secret-of
}

# mishaps JSON...: see forge.py.
mishaps() {
    printf '%s\n' "$@" | jq -s . >"$FORGE/mishaps"
    : >"$FORGE/requests"
}

@test "each forge gets one comment, which is found again on a later page; no other is touched" {
    local kind
    for kind in github gitlab; do
        export SWEEPDIFF_TOKEN=secret-of-user
        [[ $kind != github ]] || SWEEPDIFF_TOKEN=secret-of-workflow
        rm -f "$FORGE/comments"
        git checkout -q B
        on_$kind B
        gate 1
        post 0 --json
        json '[.comment, .pr]' '["created",7]'
        same "$(headings)" "## REGRESSION: bench: 1 of 2 points regressed"
        [[ $(comments '.[0].body') == *"Perf-Accept: bench 21%"*"[the job]($FORGE_URL/"*/31\)* ]]

        # Others have copied it, and its own account has quoted it.
        comments '.[0] as $own | [range(1; 251) | $own + {id: ., author: "eve"}] +
            [$own + {id: 300, body: ("> " + $own.body)}, $own]' >../before
        cp ../before "$FORGE/comments"
        version "C-$kind" 1000 1000
        on_$kind HEAD
        gate 0
        post 0
        stdout_has "Updated the comment"
        same "$(comments '.[:-1]')" "$(jq -c '.[:-1]' ../before)"
        same "$(headings | tail -1)" "## PASS: bench: no regression in 2 points"

        post 0 --name 'arm @eve'
        post 0 --name 'arm @eve'
        same "$(comments length)" 253
        [[ $(comments '.[-1].body') == *'arm @&#8288;eve'* ]]
    done
}

@test "an app and a person each find their own comment, and --pr does without a job" {
    on_github B
    gate 1
    unset GITHUB_EVENT_PATH
    GITHUB_TOKEN=secret-of-app post 0 --json
    json .comment skipped
    same "$(requests)" ""
    local token
    for token in app user app; do
        GH_TOKEN=secret-of-$token$'\n' post 0 --pr 7
    done
    GITHUB_REF=refs/pull/7/merge GITHUB_TOKEN=secret-of-user post 0
    CI_API_V4_URL=$FORGE_URL/api/v4/ CI_PROJECT_ID=team/project GITLAB_TOKEN=secret-of-user post 0 --pr 7
    same "$(comments 'map(.author)')" '["perf-app[bot]","ada"]'
}

@test "a stale summary is never posted, and an old pass does not outlive a job without a verdict" {
    export GITHUB_TOKEN=secret-of-workflow
    version C 1000 1000
    on_github C
    gate 0
    post 0

    # A newer commit is pushed while the job runs.
    version D 1000 1300
    git rev-parse D >"$FORGE/head"
    requests
    post 0 --json
    json .comment outdated
    same "$(requests)" "GET 200"
    GITHUB_EVENT_PATH='' post 2 --pr 7
    stderr_has "is stale" "it is of $(git rev-parse --short=12 C)"

    # The next job finds the old folder, and its own comparison does not start.
    on_github D
    post 2
    same "$(headings)" "## ERROR: no verdict on $(git rev-parse --short=12 D)"
    gate 1
    post 0
    expect 137 sweepdiff compare --baseline A --no-trace --out-dir "$OUT" \
        --run 'kill -9 $(ps -o ppid= $PPID)'
    post 2
    stderr_has "summary.md" "no verdict"
    same "$(headings)" "## ERROR: no verdict on $(git rev-parse --short=12 D)"
}

@test "rate limits, outages and redirects are waited out, and a lost answer makes no second comment" {
    export SWEEPDIFF_TOKEN=secret-of-user
    on_github B
    gate 1
    mishaps '{"on": "pulls", "status": 301, "headers": {"Location": "/api/v3/repos/team/project/pulls/7"}}' \
        '{"on": "user", "status": 403, "headers": {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}}' \
        '{"on": "GET.*comments", "status": 503}' \
        '{"on": "POST", "status": 429, "headers": {"Retry-After": "2"}}' \
        '{"on": "POST", "status": 502, "done": true}'
    local start=$SECONDS
    post 0
    ((SECONDS - start >= 5))
    same "$(requests)" \
        "GET 301, GET 200, GET 403, GET 200, GET 503, GET 200, POST 429, POST 502, GET 200, PATCH 200"
    same "$(comments length)" 1

    mishaps '{"on": "user", "status": 403, "headers": {"Retry-After": "3600"}}'
    post 2
    stderr_has "try again in 1h"
    same "$(requests)" "GET 200, GET 403"
    on_gitlab B
    mishaps '{"on": "PUT", "status": 429, "headers": {"RateLimit-Reset": "99999999999"}}'
    post 2
    stderr_has "status 429" "try again in"
}

@test "the token goes to no other host, whatever a link, a redirect or .curlrc says" {
    local other=$FORGE other_url=$FORGE_URL
    start_forge "$FORGE-2"
    export SWEEPDIFF_TOKEN=secret-of-user
    on_github B
    gate 1
    printf 'location-trusted\nverbose\n' >~/.curlrc
    local headers
    for headers in "307 Location $other_url/api/v3/user" "301 Location ${other_url#http:}/api/v3/user" \
        "302 Location $FORGE_URL@${other_url#*//}/api/v3/user" "200 Link <$other_url/api/v3/user>; rel=\"next\""; do
        mishaps "$(jq -Rc 'capture("(?<s>\\d+) (?<n>\\w+) (?<v>.*)") |
            {on: "comments", status: (.s | tonumber), headers: {(.n): .v}, body: []}' <<<"$headers")"
        post 2
        stderr_has "will not go on to" "the token is only for $FORGE_URL"
    done
    SWEEPDIFF_TOKEN=secret-of-app GITHUB_GRAPHQL_URL=$other_url/api/graphql post 2
    same "$(<"$other/requests")$(comments length)" 0
}

@test "each failure has its cause, and shows no token" {
    gate 1
    post 2
    stderr_has "cannot tell where to comment"
    on_github B
    post 2
    stderr_has "no token" "pull-requests: write"
    export GITHUB_TOKEN=secret-of-workflow
    GITHUB_API_URL='' post 2
    stderr_has '$GITHUB_API_URL is not set'
    post 2 --pr '#7'
    stderr_has "--pr takes a number"
    GITHUB_TOKEN=$'secret-of\nX-Other: 1' post 2
    stderr_has '$GITHUB_TOKEN is no token'
    same "$(requests)" ""

    GITHUB_TOKEN=secret-of-nobody post 2 --json
    json '.error | test("status 401.*Bad token [*]+\"")' true
    GITHUB_TOKEN=secret-of-fork post 2
    stderr_has "status 403" "Resource not accessible" "a job for a fork"
    post 2 --pr 8
    stderr_has "status 404" "check the pull request's number"
    mishaps '{"on": "comments", "status": 200, "body": {}}'
    post 2
    stderr_has "it is no list"
    expect 2 env PATH="$BUILD_DIR" sweepdiff comment "$OUT"
    stderr_has "install the package curl"
    same "$(comments length)" 0
}

@test "a summary over the limit is cut at a line, and starts no quick action" {
    export SWEEPDIFF_TOKEN=secret-of-user
    on_github B
    gate 1
    { printf '/merge\r/approve\n<details>\n```\n' && seq -f 'é"\ %g' 20000; } >>"$OUT/summary.md"
    post 0
    comments '.[0].body' >../body
    (($(wc -c <../body) > 65000 && $(wc -c <../body) <= 65537))
    [[ $(<../body) =~ $'\n''é"\ '[0-9]+$'\n```\n\n</details>\n\n*Cut to fit' ]]
    expect 1 grep '^/' ../body
    on_gitlab B
    post 0
    [[ $(comments '.[0].body') == *$' 20000\n'* ]]
}

@test "no token reaches a build, a benchmark, a command line or a file" {
    on_github B
    export SWEEPDIFF_TOKEN=secret-of-user GITHUB_TOKEN=secret-of-1 GH_TOKEN=secret-of-2 GITLAB_TOKEN=secret-of-3
    local look='cat /proc/$$/environ /proc/$PPID/environ >>"$EVENTS.seen"'
    expect 1 sweepdiff compare --baseline A --build "$look" --run "$look; bench/run" --out-dir "$OUT"
    grep -q GITHUB_REPOSITORY= "$EVENTS.seen"
    mkdir ../bin
    printf '#!/bin/sh\necho "$@" >>"$EVENTS.curl"\nenv >>"$EVENTS.curl"\nexec %s "$@"\n' \
        "$(command -v curl)" >../bin/curl
    chmod +x ../bin/curl
    PATH=$PWD/../bin:$PATH post 0
    grep -q -- '--request POST' "$EVENTS.curl"
    expect 1 grep -rl secret-of "$BATS_TEST_TMPDIR"
}

@test "a build that fails without a token is told how to get one, and that works" {
    export GH_TOKEN=secret-of-1
    local build='test -n "$GH_TOKEN"' options=(--baseline A --iterations 1 --run bench/run)
    expect 2 sweepdiff compare "${options[@]}" --build "$build"
    stderr_has 'It does not get $GH_TOKEN' "'export GH_TOKEN=\$DEPS_TOKEN;'"
    DEPS_TOKEN=$GH_TOKEN expect 1 sweepdiff compare "${options[@]}" \
        --build "export GH_TOKEN=\$DEPS_TOKEN; $build"
    expect 1 grep -rl secret-of "$BATS_TEST_TMPDIR"
}
