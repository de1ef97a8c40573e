#!/usr/bin/env bash
# `cache pull` of 10 new runs into a store of 50,000, against `git fetch` of the same commit.
# An argument gives another size of store.
set -euo pipefail

# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"

sealed=$(cd "$(dirname "$0")/../cli/support" && pwd)/sealed.py
size=${1:-50000}
export GIT_CONFIG_GLOBAL=$work/gitconfig GIT_CONFIG_NOSYSTEM=1
printf '[user]\nname = Bench\nemail = bench@example.invalid\n' >"$GIT_CONFIG_GLOBAL"
git init -q --bare "$work/origin.git"
git init -q --bare "$work/peer.git"
git init -q "$work/project"
cd "$work/project"
git remote add origin "$work/origin.git"
for cycles in 1000 1001; do
    { echo 'tile_cnt,marker,mean(L1_TO_L1)' && seq -f "%g,TILE_LOOP,$cycles" 20; } >result.csv
    git add result.csv
    git commit -qm "$cycles cycles"
done

# The writer's runs are copies of a real one, under other keys.
writer() {
    SWEEPDIFF_HOME=$work/writer sweepdiff "$@"
}
sample_time measure writer compare --baseline HEAD^ --run 'cat result.csv' --iterations 1
runs=("$work"/writer/store/v1/runs/*/*/*/*/*/*.run)
fetch=(git -C "$work/peer.git" fetch -q "$work/origin.git" '+refs/sweepdiff/*:refs/sweepdiff/*')

/usr/bin/python3 "$sealed" multiply "${runs[0]}" 2 "$size"
sample_time first_push writer cache push origin
sample_time first_pull sweepdiff cache pull origin --json
expect "the runs of the first pull" "$(jq .pulled.runs.count "$work/first_pull.out")" "$size"
"${fetch[@]}"

for ((round = 0; round < 9; round++)); do
    /usr/bin/python3 "$sealed" multiply "${runs[0]}" $((size + 10 * round)) $((size + 10 * round + 10))
    sample_time push writer cache push origin
    ((round % 2)) || sample_time fetch "${fetch[@]}"
    sample_time pull sweepdiff cache pull origin --json
    ! ((round % 2)) || sample_time fetch "${fetch[@]}"
    expect "the files of a pull" "$(jq -c '[.files, .pulled.runs.count]' "$work/pull.out")" '[10,10]'
done

figure "cache push of $size runs" "$(cost first_push)"
figure "cache pull of $size runs" "$(cost first_pull)"
figure 'cache push of 10 more' "$(cost push)"
figure 'cache pull of 10 more' "$(cost pull)"
figure 'git fetch of the same' "$(cost fetch)"
goal 'time of the pull over that of the fetch' "$(ratio "$(seconds pull)" "$(seconds fetch)")" most 3
