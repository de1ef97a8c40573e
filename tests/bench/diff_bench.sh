#!/usr/bin/env bash
# `diff` of 1.2 million points in six files, with all reports written, against DuckDB and pandas,
# which write only the points; then how its cost grows from a tenth of those points, for results of
# several shapes. Each figure is the median of three runs, and every run's counts are checked.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=bench.bash
source "$here/bench.bash"
tools=$here/../../../shared/tools
[[ -f $tools/make_runs.py ]] || skip "the data's generator and the peers are in ../shared/tools"

# Each configuration is 12 points, and in one of 100 a point regresses.
declare -A configurations=([small]=10000 [large]=100000)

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

# peer NAME COMMAND...: the command gets the path of its points as a last argument.
peer() {
    sample "$1" "${@:2}" "$work/points.csv"
    expect "the answer of $1" "$(jq -c '[.] | flatten[0]' "$work/$1.out")" "$(<"$work/large.json")"
    rm "$work/points.csv"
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

for size in small large; do
    python3 "$tools/make_runs.py" "$work/$size" "${configurations[$size]}" | jq -c . >"$work/$size.json"
done
has_duckdb=$(command -v duckdb || true)
has_pandas=$(/usr/bin/python3 -c 'import pandas; print("yes")' 2>/dev/null || true)
for _ in 1 2 3; do
    for size in small large; do
        ours "usual-$size" "$work/$size" '{compared, regressions}' "$(<"$work/$size.json")"
    done
    [[ ! $has_duckdb ]] || peer duckdb "$tools/diff_duckdb.sh" "$work/large"
    [[ ! $has_pandas ]] ||
        peer pandas "$tools/diff_pandas.py" "$work/large/baseline_*.csv" "$work/large/current_*.csv"
done

figure "diff of 1.2 million points, on $(nproc) cores" "$(cost usual-large)"
if [[ $has_duckdb ]]; then
    figure "DuckDB $(duckdb --version | cut -d' ' -f1)" "$(cost duckdb)"
    goal '  diff, times as fast' "$(ratio "$(seconds duckdb)" "$(seconds usual-large)")" least 3
    goal '  diff, share of the memory' "$(ratio "$(mebibytes usual-large)" "$(mebibytes duckdb)")" most 0.5
else
    not_measured DuckDB 'no duckdb on PATH'
fi
if [[ $has_pandas ]]; then
    figure "pandas $(/usr/bin/python3 -c 'import pandas; print(pandas.__version__)')" "$(cost pandas)"
    goal '  diff, times as fast' "$(ratio "$(seconds pandas)" "$(seconds usual-large)")" least 6
else
    not_measured pandas 'python3-pandas is not installed'
fi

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
