#!/usr/bin/env bats
# The page of a bisection, in a browser.

load ../cli/support/helpers
load browser

@test "the page marks the culprit, shades a broken commit, and shows subjects as text" {
    isolate
    git init -q
    local cost count=0
    for cost in 1000 1000 broken 1000 1200; do
        echo "BenchmarkSort 1 $cost ns/op" >result
        echo $((count += 1)) >count
        commit "<img src=x> number $count"
    done
    local test=(--build 'grep -qv broken result' --run 'cat result')
    expect 1 sweepdiff bisect "${test[@]}" --good HEAD~4 --out-dir found
    expect 0 sweepdiff bisect "${test[@]}" --good HEAD~4 --bad HEAD~1 --out-dir none
    # shellcheck disable=SC2016 # JavaScript
    browse found/bisect_report.html text .word text 'svg .toned' text h2 \
        check '$$("svg .gap").length === 1 && $$("svg circle").length === 4 && !$("img")' \
        open none/bisect_report.html text .word
    stdout_has "$(git rev-parse --short=7 HEAD): +20.00%" '<img src=x> number 5' 'Stepped over' \
        'NO CULPRIT'
}
