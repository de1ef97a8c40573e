#!/usr/bin/env bats
# cache push, pull and prune: credentials, races, refusals, kills and bad files.
# shellcheck disable=SC2016 # for the shells of hooks and helpers

load ../../support/team

setup() {
    new_project
    version B 1000 1500
    new_team
}

teardown() {
    [[ -z ${SERVER:-} ]] || kill "$SERVER"
}

# Leaves two more runs and a record in the home folder.
measure() {
    between 1 A B --iterations 1 --refresh
}

# The same, a year ago.
measure_long_ago() {
    CLOCK_AHEAD=-31536000 expect 1 preloaded machine compare bench --baseline A --iterations 1 "$@"
}

remote_runs() {
    remote_files | grep -c '\.run$'
}

@test "the checkout's own ways to log in work, and no credential is shown or kept" {
    measure
    local secret=s3cr3t port url before
    exec {port}< <(exec /usr/bin/python3 "$SOURCE_DIR/tests/cli/support/git_server.py" "$TEAM" \
        "user:$secret" 2>/dev/null 3>&-)
    SERVER=$!
    read -r -u "$port" port
    url=http://127.0.0.1:$port/origin.git
    local header helper='!f() { echo username=user; echo "password=$(git config my.secret)"; }; f'
    header="AUTHORIZATION: Basic $(printf user:%s $secret | base64)"
    git remote set-url origin "$url"
    cp .git/config ../config

    # works: a push and a pull, from below the top, and then puts all back.
    works() {
        before=$(fingerprint .git)
        expect 0 env -C bench sweepdiff cache push "${1:-origin}"
        stdout_has "Pushed 2 runs, 1 record"
        neither_has $secret
        SWEEPDIFF_HOME=$TEAM/reader expect 0 sweepdiff cache pull "${1:-origin}" --json
        json .files 3
        neither_has $secret
        same "$(grep -rlE "$secret|${header##* }" "$SWEEPDIFF_HOME" "$TEAM/reader")" ""
        same "$(fingerprint .git)" "$before"
        git -C "$BARE" update-ref -d "$STORE_REF"
        rm -r "$TEAM/reader"
        cp ../config .git/config
    }
    expect 2 sweepdiff cache push origin
    stderr_has "cannot push to 'origin'" "git ls-remote origin"
    expect 2 sweepdiff cache pull "${url/\/\//\/\/user:wrong$secret@}?token=$secret" --json
    neither_has $secret
    expect 2 sweepdiff cache pull "${url/\/\//\/\/127.0.0.1:a\/$secret@}" --json
    neither_has $secret

    # Git drops what was typed before it asks.
    expect 0 script -qec "sweepdiff cache pull ${url/\/\//\/\/user@}" /dev/null \
        < <(while echo $secret; do sleep 0.1; done 3>&-)
    stdout_has "Password for"
    git config "http.${url%origin.git}.extraheader" "$header"
    works
    git config credential.helper "$helper"
    git config my.secret $secret
    works
    works "${url/\/\//\/\/user:$secret@}"
    # The server refuses a header that comes twice.
    git config --file "$HOME/extra" http.extraheader "$header"
    git config --global "includeIf.gitdir:$PWD/.path" "$HOME/extra"
    works
    mv "$HOME/extra" "$HOME/always"
    git config --global include.path "$HOME/always"
    works
    printf '#!/bin/sh\nexec sh -c "${2/git-/git }"\n' | sed s,/bin/sh,/bin/bash, >"$HOME/ssh"
    chmod +x "$HOME/ssh"
    git config core.sshCommand "$HOME/ssh"
    git config ssh.variant simple
    git config "url.forge.invalid:$TEAM/.insteadOf" team:
    works team:origin.git
    git remote set-url origin "$(realpath --relative-to=. "$BARE")"
    git config remote.origin.mirror true
    works
}

@test "pushes that race, and a prune that races a push, lose nothing" {
    measure_long_ago
    share push
    local name pids=()
    for name in a b c d; do
        as $name
        measure
    done
    for name in a b c; do
        as $name
        sweepdiff cache push origin &
        pids+=($!)
    done
    for name in "${pids[@]}"; do wait "$name"; done
    same "$(remote_runs)" 8

    before_next_push "SWEEPDIFF_HOME=$TEAM/d/home sweepdiff cache push $BARE"
    share prune --older-than 30d
    json '[.pruned.runs.count, .pruned.records.count]' '[2,1]'
    same "$(remote_runs) $(git -C "$BARE" rev-list --count "$STORE_REF")" "8 1"

    # The other way round, the push must not bring the old line back.
    as e
    CLOCK_AHEAD=-864000 expect 1 preloaded machine compare bench --baseline A --iterations 1
    share push
    measure
    before_next_push "SWEEPDIFF_HOME=$TEAM/d/home sweepdiff cache prune $BARE --older-than 5d"
    share push
    same "$(remote_runs) $(git -C "$BARE" rev-list --count "$STORE_REF")" "10 2"
}

@test "a prune makes clones smaller, and only a record that needs them brings old runs back" {
    measure_long_ago --run 'bench/run; seq -f "%g,X,1" 100 3000'
    measure_long_ago
    share push
    as second
    measure
    share push
    share pull
    fetched() {
        git clone -q --mirror --no-local "$BARE" "$TEAM/$1.git"
        cat "$TEAM/$1.git"/objects/pack/*.pack | wc -c
    }
    local before tip
    before=$(fetched before)
    tip=$(git -C "$BARE" rev-parse "$STORE_REF")
    expect 0 sweepdiff cache prune origin --older-than 30d --dry-run
    stdout_has "Would prune 4 runs, 2 records"
    same "$(git -C "$BARE" rev-parse "$STORE_REF")" "$tip"
    share prune --older-than 30d
    (($(fetched after) < before / 2))
    share push
    json .files 0

    as first
    share push
    json '[.files, .too_old]' '[0,6]'
    share pull
    json .files 3
    expect 1 preloaded machine compare bench --baseline A --iterations 1 --threshold 9% --max-age 999d
    share push
    json '[.pushed.runs.count, .pushed.records.count]' '[2,1]'
    share prune --older-than 30d
    json .files 0
}

@test "a prune spares a record without a date for its runs' sake, and never drops every result" {
    measure_long_ago
    share push
    measure
    # As release 0.2.0 wrote them.
    undate() {
        local record
        for record in "$SWEEPDIFF_HOME"/store/v1/comparisons/*/record; do
            sed '/^time /d' "$record" | reseal >../record
            mv ../record "$record"
        done
    }
    undate
    share push
    CLOCK_AHEAD=31536000 expect 2 preloaded machine cache prune origin --older-than 30d
    stderr_has "would leave no result" "365.0 days old"
    same "$(remote_runs)" 4
    share prune --older-than 30d
    same "$(remote_runs) $(remote_files | grep -c ,record-)" "2 1"
    as second
    measure
    undate
    share push
    json '[.files, .too_old]' '[3,0]'
}

@test "a checkout with SHA-256 shares through a remote with SHA-256" {
    measure_long_ago
    measure
    git init -q --bare --object-format=sha256 ../long.git
    git init -q --object-format=sha256 ../long
    expect 2 sweepdiff cache push ../long.git
    cd ../long
    git remote add origin ../long.git
    share push
    share prune --older-than 30d
    SWEEPDIFF_HOME=$TEAM/reader share pull
    json '[.pulled.runs.count, .pulled.records.count]' '[2,1]'
}

@test "a push that is refused or killed, and a pull that is killed, can be repeated" {
    measure
    local before
    before=$(fingerprint "$SWEEPDIFF_HOME/store")
    before_next_push 'echo "not today" >&2; exit 1'
    expect 2 sweepdiff cache push origin
    stderr_has "not today" "nothing is lost"
    git -C "$BARE" config receive.hideRefs refs/sweepdiff
    expect 2 sweepdiff cache push origin
    git -C "$BARE" config --unset receive.hideRefs
    before_next_push "kill -9 \$(<$TEAM/pid); sleep 30"
    expect 137 bash -c 'echo $$ >"$1"; exec sweepdiff cache push origin' bash "$TEAM/pid"
    same "$(fingerprint "$SWEEPDIFF_HOME/store")" "$before"
    share pull
    json .files 0
    share push
    json .files 3

    # Before each git command of a pull and a push in turn, git leaves a lock and kills us.
    mkdir "$TEAM/bin"
    printf '%s\n' '#!/bin/bash' 'echo >>"$CALLS"' \
        'if (($(wc -l <"$CALLS") == AT)); then' \
        '[[ ! -d $GIT_DIR/refs/sweepdiff ]] || touch "$GIT_DIR"/refs/{draft,sweepdiff/v1}.lock' \
        "kill -9 \$(<$TEAM/pid); exit 1; fi" "exec $(command -v git) \"\$@\"" >"$TEAM/bin/git"
    chmod +x "$TEAM/bin/git"
    killed_at() {
        : >"$TEAM/calls"
        PATH=$TEAM/bin:$PATH CALLS=$TEAM/calls AT=$1 \
            run bash -c 'echo $$ >"$1"; exec sweepdiff cache "$2" origin' bash "$TEAM/pid" "$2"
        ((status == 137 || status == 0)) || fail "exit $status"
        ((status))
    }
    as second
    measure
    local action at
    for action in pull push; do
        for ((at = 3; ; at++)); do killed_at $at $action || break; done
        ((at > 5))
    done
    same "$(remote_runs) $(find "$SWEEPDIFF_HOME/store" -name '*.run' | wc -l)" "4 4"
}

@test "each bad file on the remote is skipped with a note, and the rest is used" {
    measure
    share push
    local store=$SWEEPDIFF_HOME/store/v1 run record key=0123456789abcdef0123456789abcdef
    run=$(cd "$store" && find runs -name '*.run' | head -n 1)
    record=$(cd "$store" && echo comparisons/*/record)
    like() { remote_path "${run%-*}-000000000000000$1.run"; }
    nameless() { sed '/^file /d' "$store/$run" | sed "$1" | reseal; }
    head -c -1 "$store/$run" | plant "$(like 0)"
    head -c $((64 * 1024 * 1024 + 1)) /dev/zero | plant "$(like 1)"
    nameless '1s/run 1/run 2/' | plant "$(like 2)"
    plant "$(like 3)" <"$store/$run"
    nameless 's/^host .*/host other/' | plant "$(like 4)"
    nameless 's/^SDT1/SDT0/' | plant "$(like 5)"
    echo /etc/passwd | plant "$(like 6)" 120000
    nameless '' | plant "$(like 7)" 100755
    plant "$(remote_path "runs/../../${run#runs/*/*/}")" <"$store/$run"
    echo text | plant README.md
    plant "$(remote_path "$record-$key")" <"$store/$record"
    sed 's|^current runs/.*|current ../../elsewhere.run|' "$store/$record" | reseal >../record
    record=$(remote_path "$record-$(head -c 32 ../record)")
    plant "$record" <../record
    printf '%s sweepdiff-observation 1\n\nv%s%sPATH\0' $key $key $key | reseal |
        plant "$(remote_path toolchains/$key)"

    as second
    share pull
    json .files 3
    json '[.skipped[].cause | split(":")[0]] | group_by(.) | map("\(length) \(.[0])") | join("; ")' \
        "1 a later release of sweepdiff wrote it; $(
        )2 it has no place in the store, or a later release of sweepdiff wrote it; $(
        )2 it is damaged; 2 it is not a plain file; 1 it is too large; 5 its content does not match its name"
    stderr_has "skipped 'README.md'"
    same "$(find "$SWEEPDIFF_HOME/store" ! -type d | wc -l)" 4
    between 1 A B --iterations 1 --json
    json .sweeps.measured 0

    # A pulled run that is damaged later is fetched again, and a damaged one is never pushed.
    truncate -s -1 "$SWEEPDIFF_HOME/store/v1/pulled/$run" "$store/$run"
    expect 1 sweepdiff cache verify --repair
    share pull
    json .files 1
    as first
    git init -q --bare ../other.git
    expect 0 sweepdiff cache push ../other.git --json
    json '[.files, .skipped[].name]' "[1,\"$run\"]"
}

@test "a mistaken command line or remote gets an error" {
    expect 2 sweepdiff cache push
    stderr_has "takes one remote"
    expect 2 sweepdiff cache prune origin
    stderr_has "prune needs an age"
    expect 2 sweepdiff cache pull origin --test bench
    stderr_has "has no option --test"
    expect 2 sweepdiff cache pull orign
    stderr_has "cannot pull from 'orign'" "does not appear to be a git repository"
    expect 0 env -C / sweepdiff cache pull "$BARE"
    stdout_has "holds no results yet"
}
