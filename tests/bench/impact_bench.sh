#!/usr/bin/env bash
# The time that `impact` takes on 100,000 rows, all of one marker, against its goal and against
# `diff` of the same file with itself. Each figure is the least of three runs.
set -euo pipefail

# shellcheck source=../cli/impact.bash
source "$(dirname "$0")/../cli/impact.bash"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
planted_report 1042 0.03 | awk '!/,INIT,/ && rows++ <= 100000' >"$work/report.csv"

# Prints the processor time and the elapsed time.
seconds() {
    local TIMEFORMAT='%U %S %R'
    for _ in 1 2 3; do { time "$@" >/dev/null 2>&1; } 2>&1; done |
        awk 'NR == 1 || $1 + $2 < cpu { cpu = $1 + $2 } NR == 1 || $3 < wall { wall = $3 }
             END { print cpu, wall }'
}

analyse=(sweepdiff impact "$work/report.csv" --out-dir "$work/out")
rows=$("${analyse[@]}" --json 2>/dev/null | jq .rows.configurations)
awk -v rows="$rows" -v impact="$(seconds "${analyse[@]}")" \
    -v peer="$(seconds sweepdiff diff "$work/report.csv" "$work/report.csv")" 'BEGIN {
    split(impact, ours)
    split(peer, theirs)
    printf "impact, %d rows    %.2f s of processor, %.2f s elapsed; the goal is 2 s: %s\n",
        rows, ours[1], ours[2], ours[1] < 2 ? "met" : "MISSED"
    printf "diff with itself       %.2f s of processor, %.2f s elapsed\n", theirs[1], theirs[2]
    printf "impact over diff       %.1fx\n", ours[1] / theirs[1]
}'
