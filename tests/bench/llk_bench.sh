#!/usr/bin/env bash
# How many pytest cases a comparison runs on the card, against release 0.2.0. The miniature harness
# has 200 variants, of which one is 8% slower in half of its runs on both sides. Both programs see
# the same runs of it for each seed. SEEDS=2 tries fewer.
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
echo 100 77:bistable:8 >kernel.c
git add -A && git commit -qm "Add the harness"
echo '/* The same costs. */' >>kernel.c
git commit -qam "Add a comment"

# count NAME PROGRAM: appends the cases that it ran to $work/NAME.cases.
count() {
    rm -rf "$CARD" "$SWEEPDIFF_HOME" && mkdir "$CARD"
    sample_time "$1" "$2" wormhole perf_wide --baseline HEAD~1 --json
    wc -l <"$CARD/cases" >>"$work/$1.cases"
}

for ((seed = 1; seed <= ${SEEDS:-6}; seed++)); do
    export SEED=$seed
    count ours sweepdiff
    count released "$RELEASED"
    expect "the verdict for seed $seed" "$(jq -r .verdict "$work/ours.out")" \
        "$(jq -r .verdict "$work/released.out")"
    figure "seed $seed: cases run, and by 0.2.0" \
        "$(tail -1 "$work/ours.cases") and $(tail -1 "$work/released.cases"); $(jq -r \
            '"\(.verdict), \(.counts.undecided) undecided"' "$work/ours.out")"
done

total() {
    awk '{ sum += $1 } END { print sum }' "$work/$1.cases"
}
figure 'in all' "$(total ours) and $(total released)"
goal 'cases run, % of 0.2.0' "$(ratio $((100 * $(total ours))) "$(total released)")" most 40
