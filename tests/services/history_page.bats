#!/usr/bin/env bats
# The history's page, in Chromium.
# shellcheck disable=SC2016 # $() in single quotes is JavaScript's

load ../cli/support/history
load browser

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

@test "of many series only a few are drawn, the worst first, and any other on request" {
    isolate
    awk 'BEGIN {
        for (night = 0; night < 40; night++) {
            for (i = 1; i <= 5000; i++) printf "%d ", (night >= 20 && i % 1000 == 0 ? 1000 + i / 10 : 1000)
            print ""
        }
    }' | nights archive
    expect 1 sweepdiff history --results archive --out-dir out
    browse out/history_report.html eval '$$("#trends figure").length' eval '$("#trends h3").textContent' \
        focus '#all-points input' type p4321 click '#all-points tbody tr' \
        eval '$("#trends h3").textContent'
    same "${lines[*]:0:3}" "6 p5000 L1_TO_L1 p4321 L1_TO_L1"
}
