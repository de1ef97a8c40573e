# The stand-in of forge.py, and the variables of a CI job that lead to it. Load after helpers.

# start_forge [FOLDER]: sets FORGE to the folder, and FORGE_URL.
start_forge() {
    FORGE=${1:-$BATS_TEST_TMPDIR/forge}
    mkdir -p "$FORGE"
    : >"$FORGE/requests"
    /usr/bin/python3 "$SOURCE_DIR/tests/cli/support/forge.py" "$FORGE" >"$FORGE/log" 2>&1 3>&- &
    FORGE_PIDS+=($!)
    for _ in $(seq 600); do
        [[ ! -s $FORGE/port ]] || break
        sleep 0.05
    done
    FORGE_URL=http://127.0.0.1:$(<"$FORGE/port")
}

stop_forges() {
    ((${#FORGE_PIDS[@]} == 0)) || kill "${FORGE_PIDS[@]}"
}

# on_github HEAD: a job for the pull request, which is at that commit.
on_github() {
    git rev-parse "$1" >"$FORGE/head"
    export GITHUB_SERVER_URL=$FORGE_URL GITHUB_API_URL=$FORGE_URL/api/v3 GITHUB_RUN_ID=31
    export GITHUB_GRAPHQL_URL=$FORGE_URL/api/graphql GITHUB_REPOSITORY=team/project
    export GITHUB_EVENT_PATH=$FORGE/event.json GITHUB_EVENT_NAME=pull_request
    jq -n --arg head "$(<"$FORGE/head")" '{pull_request: {number: 7, head: {sha: $head}}}' \
        >"$GITHUB_EVENT_PATH"
}

# on_gitlab HEAD
on_gitlab() {
    git rev-parse "$1" >"$FORGE/head"
    CI_COMMIT_SHA=$(<"$FORGE/head")
    export CI_SERVER_URL=$FORGE_URL CI_API_V4_URL=$FORGE_URL/api/v4 CI_COMMIT_SHA CI_PROJECT_ID=5
    export CI_MERGE_REQUEST_PROJECT_ID=5 CI_MERGE_REQUEST_IID=7 CI_JOB_URL=$FORGE_URL/jobs/31
}

# comments FILTER: jq on the comments of the pull request.
comments() {
    if [[ -e $FORGE/comments ]]; then jq -rc "$1" "$FORGE/comments"; else jq -nrc "[] | $1"; fi
}

# The first heading of each comment, one a line.
headings() {
    comments '.[].body | capture("(?<line>## .*)").line'
}

# The methods and statuses of the requests since the last call: "GET 200, POST 201".
requests() {
    awk '{ printf "%s%s %s", (NR > 1 ? ", " : ""), $1, $3 }' "$FORGE/requests"
    : >"$FORGE/requests"
}
