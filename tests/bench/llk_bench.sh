#!/usr/bin/env bash
# How many pytest cases a comparison runs on the card, against release 0.2.0. The miniature harness
# has 200 variants, of which one is 8% slower in some of its runs. Both programs see the same runs of
# it. SEEDS=2 tries fewer of the random series.
set -euo pipefail
# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"
fixture=$(cd "$(dirname "$0")/../cli/fixtures/llk" && pwd)
find_released || skip 'this clone lacks release 0.2.0'

export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=Bench,EMAIL=bench@example.invalid}
export CARD=$work/card SWEEPDIFF_DEVICE_LOCK=$work/card/lock PRODUCER_JOBS=0 CONSUMER_JOBS=0
export VARIANTS=200 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTEST_PLUGINS=xdist.plugin

git init -q "$work/llk" && cd "$work/llk"
cp -r "$fixture/tests" .
cp "$fixture/modules/perf_wide.py" tests/python_tests
mkdir -p tests/sfpi/compiler/bin
ln -s "$(command -v cc)" tests/sfpi/compiler/bin/riscv-tt-elf-g++
echo 7.1.0 >tests/sfpi/sfpi.version
echo sfpi_version=7.1.0 >tests/sfpi-version
echo sfpi/ >.gitignore
echo compiles-once >tests/traits

# sides BASELINE CURRENT: commits two kernels, whose variant 77 is slow at those times.
sides() {
    echo "100 77:$1:8" >kernel.c
    git add -A && git commit -qm "Add the baseline"
    printf '%s\n' "100 77:$2:8" '/* The same costs. */' >kernel.c
    git commit -qam "Add the current side"
}

# count NAME PROGRAM: appends the number of cases that it ran to $work/NAME.cases.
count() {
    rm -rf "$CARD" "$SWEEPDIFF_HOME" && mkdir "$CARD"
    sample_time "$1" "$2" wormhole perf_wide --baseline HEAD~1 --json
    wc -l <"$CARD/cases" >>"$work/$1.cases"
}

# both WHAT
both() {
    count ours sweepdiff
    count released "$RELEASED"
    expect "the verdict of $1" "$(jq -r .verdict "$work/ours.out")" \
        "$(jq -r .verdict "$work/released.out")"
    figure "$1: cases run, and by 0.2.0" \
        "$(tail -1 "$work/ours.cases") and $(tail -1 "$work/released.cases"); $(jq -rs \
            '"\(.[0].verdict), with \(map(.counts.noisy) | join(" and ")) noisy"' "$work"/{ours,released}.out)"
}

# conclude WHAT: of all that was counted since the last time.
conclude() {
    local all=() later=() name
    for name in ours released; do
        all+=("$(awk '{ sum += $1 } END { print sum }' "$work/$name.cases")")
        later+=($((all[-1] - 6 * VARIANTS * $(wc -l <"$work/$name.cases"))))
        rm "$work/$name.cases"
    done
    goal "$1: % of 0.2.0's cases" "$(ratio $((100 * all[0])) "${all[1]}")" most 40
    figure '  cases after the first three pairs, and by 0.2.0' "${later[0]} and ${later[1]}"
}

# The medians stay apart, so the point ends as noisy.
sides 1/3 2/3
both 'slow in 1 and 2 of 3 runs'
conclude 'a point that stays in doubt'

# The medians soon meet.
sides bistable bistable
for ((seed = 1; seed <= ${SEEDS:-6}; seed++)); do
    SEED=$seed both "slow at random, seed $seed"
done
((seed == 1)) || conclude 'a point that is slow at random'
