#!/usr/bin/env bash
# `history --results` with all its reports: 10,000 series of 365 nights, and ten times the nights.
set -euo pipefail

# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"

# archive NAME SERIES NIGHTS: with 3% noise, and a spike in one value of 20, so that no series is
# flat enough to be passed over. The first series doubles half way.
archive() {
    mkdir "$work/$1"
    awk -v dir="$work/$1" -v series="$2" -v nights="$3" 'BEGIN {
        srand(1)
        for (night = 0; night < nights; night++) {
            file = dir "/" night ".csv"
            print "tile_cnt,marker,mean(L1_TO_L1)" >file
            for (i = 0; i < series; i++) {
                cycles = (10000 + 7 * i) * (1 + 0.06 * (rand() + rand() + rand() - 1.5))
                if (i == 0) cycles *= night < int(nights / 2) ? 1 : 2
                else if (rand() < 0.05) cycles *= 1.1 + 0.4 * rand()
                printf "%d,TILE_LOOP,%d\n", i, cycles >file
            }
            close(file)
        }
    }'
}

# search NAME SERIES NIGHTS
search() {
    sample --status 1 "$1" sweepdiff history --results "$work/$1" --out-dir "$work/reports" --json
    expect "the answer for $1" \
        "$(jq -c '[.tests[0] | .points, .nights] + [.changes[] | select(.delta_pct > 80) | .at]' \
            "$work/$1.out")" "[$2,$3,\"$(($3 / 2)).csv\"]"
}

archive year 10000 365
archive short 1000 365
archive long 1000 3650
for _ in 1 2 3; do
    search year 10000 365
    search short 1000 365
    search long 1000 3650
done

figure '10,000 series of 365 nights' "$(cost year)"
figure '1,000 series of 365 nights' "$(cost short)"
figure '1,000 series of 3,650 nights' "$(cost long)"
goal 'seconds for 10,000 series of 365 nights' "$(seconds year)" most 5
goal 'time for ten times the nights' "$(ratio "$(seconds long)" "$(seconds short)")" most 12
goal 'memory for ten times the nights' "$(ratio "$(mebibytes long)" "$(mebibytes short)")" most 12
