#!/usr/bin/env bats
# The page of a bisection, in a browser.

load ../cli/support/project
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
    local test=(--build 'grep -qv broken result' --run 'cat result' --no-trace)
    expect 1 sweepdiff bisect "${test[@]}" --good HEAD~4 --out-dir found
    expect 0 sweepdiff bisect "${test[@]}" --good HEAD~4 --bad HEAD~1 --out-dir none
    # shellcheck disable=SC2016 # JavaScript
    browse found/bisect_report.html text .word text 'svg .toned' text h2 \
        check '$$("svg .gap").length === 1 && $$("svg circle").length === 4 && !$("img")' \
        open none/bisect_report.html text .word
    stdout_has "$(git rev-parse --short=7 HEAD): +20.00%" '<img src=x> number 5' 'Stepped over' \
        'NO CULPRIT'
}

@test "a chart has the figures of the culprit's row, and the chosen point survives Back" {
    new_project
    drifting_benchmark
    version B 8000 5000
    version C 8001 5000
    version D 9700 5500
    version E 9701 5500
    expect 1 sweepdiff bisect bench --good B --out-dir ../out
    echo elsewhere >other.html
    browse ../out/bisect_report.html click '.selector label:last-child' open other.html go back \
        text '.selector :checked + span, figure h3' \
        text 'tr:last-child :is([data-title=baseline], [data-title=current])' \
        focus .plot press ArrowRight text '.tooltip dd:first-of-type' \
        press ArrowRight text '.tooltip dd:first-of-type' fits 390x700
    seen 'BenchmarkCopy ns/op | BenchmarkCopy ns/op' "${lines[2]} | ${lines[3]}" "${lines[2]}" "${lines[3]}"
    [[ ${lines[3]} == 5.5[0-9]*' us' ]]
}
