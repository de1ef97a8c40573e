#!/usr/bin/env bats
# A comparison on the LLK harness, in shards.

load ../../support/helpers
load ../../support/llk

setup() {
    llk_quick_setup
}

@test "shards merge into one verdict, though a new variant moves the slow one to the next group" {
    tt_metal
    local module=$LLK/tests/python_tests/perf_add.py group
    sed -i 's/\[2, 4\], ids=.*/[2, 3, 4, 5])/' "$module"
    git tag -d old
    commit "Have four variants" old
    sed -i 's/\[2, 3, 4, 5\]/[1, 2, 3, 4]/' "$module"
    kernel 92
    commit "Trade the largest for a smaller one, and slow down by 2%"
    for group in 1 2; do
        PYTEST_ADDOPTS+=" --group '$group'" \
            compare 1 --arch-threshold wormhole=1.5% --out-dir "../shards/$group" -- --splits 2
        json '[.shard.group, .counts.regressions]' "[$group,1]"
    done
    expect 1 sweepdiff merge ../shards --out-dir ../merged --json
    cycles_are "0>102 200>204 300>306 400>408 500>0"
    json '[.arch, .rule.threshold, .counts.regressions]' '["wormhole",0.015,3]'
    json .conclusive true
    stderr_has "put 2 points in different shards, and 1 of them regressed"
    grep -q "3 of 6 points regressed" ../merged/summary.md

    compare 2 --arch-threshold wormhole=1.5% --out-dir ../shards/2 -- --splits 5 --group 5
    expect 2 sweepdiff merge ../shards --out-dir ../merged
    stderr_has "shard 2 of 2 is missing"
    grep -q "shard 2 of 2 is missing" ../merged/summary.md
}
