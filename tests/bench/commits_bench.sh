#!/usr/bin/env bash
# `history --range` and `bisect` on ten times the commits, with an empty home folder and then fully
# cached. The benchmark is instant, and every commit changes its inputs and its numbers.
set -euo pipefail

# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"
export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null

# commit BRANCH MARK CYCLES [PARENT...]: for git fast-import.
commit() {
    printf 'commit refs/heads/%s\nmark :%d\ncommitter T <t@example.invalid> %d +0000\n' \
        "$1" "$2" $((1700000000 + $2))
    printf 'data <<END\nChange %d\nEND\n' "$2"
    [[ -z ${4:-} ]] || echo "from :$4"
    [[ -z ${5:-} ]] || echo "merge :$5"
    printf 'M 644 inline results.csv\ndata <<END\nmarker,mean(L1_TO_L1)\n'
    printf 'steady,%d\nslowed,%d\nEND\n' $((1000000 + $2)) "$3"
}

# repository COMMITS [merged]: that many after the tag `good`, of which `culprit` costs 20%. When
# `good` is merged, it was made on a branch, and as many commits again lie before that merge.
repository() {
    local i last=$((2 * $1 + 2)) culprit=$(($1 + 2 + $1 / 3)) dir=$work/$1${2:-}
    git init -q -b main "$dir"
    {
        for ((i = 1; i <= $1; i++)); do commit main "$i" 1000; done
        if [[ -n ${2:-} ]]; then
            commit side $(($1 + 1)) 1000 1
            commit main $(($1 + 2)) 1000 "$1" $(($1 + 1))
        else
            commit main $(($1 + 2)) 1000
        fi
        for ((i = $1 + 3; i <= last; i++)); do commit main "$i" $((i < culprit ? 1000 : 1200)); done
        printf 'reset refs/tags/good\nfrom :%d\n' $(($1 + (${#2} ? 1 : 2)))
        printf 'reset refs/tags/culprit\nfrom :%d\n' "$culprit"
    } | git -C "$dir" fast-import --quiet
    git -C "$dir" reset -q --hard
}

# twice NAME REPOSITORY FILTER ARG...: cold, then cached. FILTER gives the commits that are blamed.
twice() {
    local state
    cd "$work/$2"
    rm -rf "$SWEEPDIFF_HOME"
    for state in cold cached; do
        sample --status 1 "$1-$state" sweepdiff "${@:4}" --run 'cat results.csv' --json
        expect "the blame of $1, $state," "$(jq -r "$3" "$work/$1-$state.out")" \
            "$(git rev-parse culprit)"
    done
    expect "the number of runs of $1, cached," "$(jq .sweeps.measured "$work/$1-cached.out")" 0
}

# scaling WHAT FEW MANY
scaling() {
    local state few many
    for state in cold cached; do
        few=$1-$2-$state many=$1-$3-$state
        figure "$1, $state, $2 commits" "$(cost "$few")"
        figure "$1, $state, $3 commits" "$(cost "$many")"
        goal '  time for ten times the commits' \
            "$(ratio "$(seconds "$many")" "$(seconds "$few")")" most 12
        goal '  memory for ten times the commits' \
            "$(ratio "$(mebibytes "$many")" "$(mebibytes "$few")")" most 12
    done
}

for commits in 20 200 1000 10000; do repository "$commits" ''; done
for commits in 1000 10000; do repository "$commits" merged; done
for _ in 1 2 3; do
    for commits in 20 200; do
        twice "history-$commits" "$commits" '.changes[].at' history --range good..main
    done
    for commits in 1000 10000; do
        twice "bisect-$commits" "$commits" '.culprits[].commit' bisect --good good
        twice "bisect from a merged commit-$commits" "${commits}merged" '.culprits[].commit' \
            bisect --good good
    done
done

scaling history 20 200
scaling bisect 1000 10000
scaling 'bisect from a merged commit' 1000 10000
