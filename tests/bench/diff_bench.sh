#!/usr/bin/env bash
# diff_bench.sh [--quick] [POINTS]: `diff` of 1.2 million points, or as many as given, in six files
# with all reports written, against DuckDB, which writes only the points. Then, unless --quick, how
# its cost grows from a tenth of those points, for results of several shapes. Each figure is the
# median of three runs, and every run's counts are checked.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=bench.bash
source "$here/bench.bash"

sizes=(small large)
[[ ${1:-} != --quick ]] || { sizes=(large) && shift; }
points=${1:-1200000}
if [[ ! $points =~ ^[1-9][0-9]*$ ]] || ((points % 1200 || $# > 1)); then
    fail "usage: ./dev bench diff [--quick] [POINTS], where POINTS is a multiple of 1200"
fi
declare -A configurations=([small]=$((points / 120)) [large]=$((points / 12)))

# right_counts SIZE
right_counts() {
    local n=${configurations[$1]}
    echo "{\"compared\":$((n * 12)),\"regressions\":$(((n + 99) / 100))}"
}

# ours NAME FOLDER FILTER WANTED: FILTER picks from the report's counts.
ours() {
    sample --status 1 "$1" sweepdiff diff "$2/baseline_*.csv" "$2/current_*.csv" --out-dir "$work/out"
    expect "the answer for $1" \
        "$(jq -c ".counts | $3" "$work/out/regression_report.verdict.json")" "$4"
    expect "the number of points written for $1" \
        "$(($(wc -l <"$work/out/regression_report.points.csv") - 1))" \
        "$(jq '.counts | .compared + .new + .missing' "$work/out/regression_report.verdict.json")"
    rm -r "$work/out"
}

peer() {
    (cd "$work/large" && sample duckdb duckdb -no-init -bail -json <"$here/diff.sql")
    expect "DuckDB's answer" "$(jq -c '.[0]' "$work/duckdb.out")" "$(right_counts large)"
    expect "the number of points that DuckDB wrote" "$(($(wc -l <"$work/large/points.csv") - 1))" "$points"
    rm "$work/large/points.csv"
}

# growth WHAT NAME
growth() {
    figure "$1" "$(cost "$2-small"), then $(cost "$2-large")"
    goal '  times the time' "$(ratio "$(seconds "$2-large")" "$(seconds "$2-small")")" most 12
    goal '  times the memory' "$(ratio "$(mebibytes "$2-large")" "$(mebibytes "$2-small")")" most 12
}

# shape WHAT BASELINE_EDIT CURRENT_EDIT COUNT SHARE: one file a side, with an awk action on each
# row. The count of that name must come to SHARE, an expression of the configurations n.
shape() {
    local name=${1// /_} size n
    for size in small large; do
        mkdir "$work/shaped-$size"
        awk -F, -v OFS=, "NR > 1 { $2 } 1" "$work/$size/baseline_1.csv" >"$work/shaped-$size/baseline_1.csv"
        awk -F, -v OFS=, "NR > 1 { $3 } 1" "$work/$size/current_1.csv" >"$work/shaped-$size/current_1.csv"
    done
    for _ in 1 2 3; do
        for size in small large; do
            # shellcheck disable=SC2034 # SHARE names it
            n=${configurations[$size]}
            ours "$name-$size" "$work/shaped-$size" "$4" "$(($5))"
        done
    done
    rm -r "$work"/shaped-*
    growth "ten times the points, $1" "$name"
}

for size in "${sizes[@]}"; do
    "$here/matmul_runs.sh" "$work/$size" "${configurations[$size]}"
done
has_duckdb=$(command -v duckdb || true)
for _ in 1 2 3; do
    for size in "${sizes[@]}"; do
        ours "usual-$size" "$work/$size" '{compared, regressions}' "$(right_counts "$size")"
    done
    [[ ! $has_duckdb ]] || peer
done

figure "diff of $points points, on $(nproc) cores" "$(cost usual-large)"
if [[ $has_duckdb ]]; then
    figure "DuckDB $(duckdb --version | cut -d' ' -f1)" "$(cost duckdb)"
    goal '  diff, times as fast' "$(ratio "$(seconds duckdb)" "$(seconds usual-large)")" least 3
    goal '  diff, share of the memory' "$(ratio "$(mebibytes usual-large)" "$(mebibytes duckdb)")" most 0.5
else
    not_measured DuckDB 'no duckdb on PATH'
fi
[[ ${sizes[0]} == small ]] || exit 0

growth 'ten times the points' usual
# Field 12 is a configuration column with one value, and 15, 18, 21 and 24 are the timings.
# shellcheck disable=SC2016 # the fields are awk's
{
    shape 'all regressed' '' 'for (i = 15; i <= 24; i += 3) $i = $i * 2' .regressions 'n * 12'
    shape 'most new or missing' '' 'if (int((NR - 2) / 3) % 10) $12 = 17' .missing 'n * 12 * 9 / 10'
    shape 'each key ten times' '$9 = $10 = $11 = $13 = 1; $1 = $2 = $3 = $5 = $7 = int((NR - 2) / 30)' \
        '$9 = $10 = $11 = $13 = 1; $1 = $2 = $3 = $5 = $7 = int((NR - 2) / 30); $15 *= 2' \
        .regressions 'n * 3 / 10'
}
