#!/usr/bin/env bats
# The history's page, in Chromium.
# shellcheck disable=SC2016 # $() in single quotes is JavaScript's

load ../cli/support/team
load browser

CHART_IN_VIEW='$$("figure[aria-current]").filter(node => node.getBoundingClientRect().top >= 0 &&
    node.getBoundingClientRect().bottom <= innerHeight).map(node => node.firstChild.textContent).join()'

@test "a trend marks its steps and gaps, and names the commit on hover and by keyboard" {
    new_project
    broken B
    echo 1100 1500 >bench/cycles
    commit 'Use <b>more</b> </script>' C
    expect 1 sweepdiff history bench --range A..C --out-dir ../out
    browse ../out/history_report.html text h1 text '#trends h3' text '#trends text.toned' \
        eval '$$("#trends .gap").length' hover '#trends .plot@0.9,0.5' text .tooltip \
        focus '#trends .plot' press Home text .tooltip
    same "${lines[0]}" "REGRESSION history of bench"
    same "${lines[1]}" "TILE_LOOP L1_TO_L1 tile_cnt=16 | TILE_LOOP L1_TO_L1 tile_cnt=8"
    same "${lines[2]} ${lines[3]}" "+50.00% | +10.00% 2"
    [[ ${lines[4]} == "$(git rev-parse --short=12 C) Use <b>more</b> </script>"*"1,500 cycles"* ]]
    [[ ${lines[5]} == "$(git rev-parse --short=12 A) Version A"*"1,000 cycles"* ]]
}

@test "a step's chart has the figures of its row" {
    new_project
    drifting_benchmark
    version B 800 1
    version C 801 1
    version D 9700 1
    version E 9701 1
    version F 12000 1
    expect 1 sweepdiff history bench --range B..F --out-dir ../out
    browse ../out/history_report.html text '#regressions :is([data-title=before], [data-title=after])' \
        focus .plot press ArrowRight text '.tooltip dd:first-of-type' press ArrowRight text '.tooltip dd:first-of-type' \
        press ArrowRight text '.tooltip dd:first-of-type' press ArrowRight text '.tooltip dd:first-of-type' \
        check '$$(".axis-title").some(title => title.textContent === "us/op")'
    same "${lines[0]}" "${lines[1]} | ${lines[2]} | ${lines[3]} | ${lines[4]}"
    [[ ${lines[1]} == 0.8[0-9]*' us' && ${lines[2]} == 9.7[0-9]*' us' ]]
}

@test "of many series only a few are drawn, the worst first, and any other on request" {
    isolate
    awk 'BEGIN {
        for (night = 0; night < 40; night++) {
            for (i = 1; i <= 5000; i++) printf "%d ", (night >= 20 && i % 1000 == 0 ? (i > 1000 ? 1000 + i / 10 : 1070) : 1000)
            print ""
        }
    }' | nights archive
    expect 1 sweepdiff history --results archive --out-dir out
    browse out/history_report.html eval '$$("#trends figure").length' eval '$("#trends h3").textContent' \
        click '#all-points th button' text '#all-points tbody tr:nth-child(-n+5) td:first-child' \
        focus '#all-points input' type p4321 click '#all-points tbody tr' eval "$CHART_IN_VIEW" \
        go reload text 'figure[aria-current] h3' \
        fits 390x700 click '#regressions tbody tr' eval "$CHART_IN_VIEW"
    seen 6 'p5000 L1_TO_L1' '+50.00% | +40.00% | +30.00% | +20.00% | +7.00%' \
        'p4321 L1_TO_L1' 'p4321 L1_TO_L1' 'p5000 L1_TO_L1'
}

@test "a cached trend has no step where the machine changes, and no line across what was not compared" {
    two_machines
    expect 1 sweepdiff history bench --cached --out-dir ../out
    browse ../out/history_report.html \
        eval '$$("#trends figure:first-of-type .line").map(line => line.getAttribute("d").replace(/[^ML]/g, "")).join()' \
        eval '$$("#trends figure:first-of-type .gap").length' \
        focus '#trends .plot' press Home text '.tooltip dd:first-of-type' \
        press ArrowRight text '.tooltip dd:first-of-type' press ArrowRight text '.tooltip dd:last-of-type' \
        press ArrowRight text '.tooltip dd:first-of-type' press ArrowRight text '.tooltip dt:nth-of-type(2)'
    seen MLLMM,ML 4 '3,000 cycles' '3,000 cycles' slow 'the store has no result for it' 'new line'
}
