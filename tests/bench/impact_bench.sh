#!/usr/bin/env bash
# `impact` on 100,000 rows, all of one marker, against `diff` of the same file with itself.
set -euo pipefail

# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"
# shellcheck source=../cli/support/impact.bash
source "$(dirname "$0")/../cli/support/impact.bash"
planted_report 1042 0.03 | awk '!/,INIT,/ && rows++ <= 100000' >"$work/report.csv"

for _ in 1 2 3; do
    sample impact sweepdiff impact "$work/report.csv" --out-dir "$work/out" --json
    sample diff sweepdiff diff "$work/report.csv" "$work/report.csv"
done
expect 'the number of configurations' "$(jq .rows.configurations "$work/impact.out")" 100000

figure 'impact, 100,000 configurations' "$(cost impact)"
figure 'diff of that report with itself' "$(cost diff)"
goal 'seconds for impact' "$(seconds impact)" most 2
