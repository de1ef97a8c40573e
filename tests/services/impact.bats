#!/usr/bin/env bats
# The page of `sweepdiff impact` in Chromium. ../cli/impact.bash says what is planted.

load ../cli/support/helpers
load ../cli/support/impact
load browser

setup() {
    isolate
}

@test "the page has its nine sections, and charts only what was measured" {
    planted_report >raw.csv
    expect 0 sweepdiff impact raw.csv --out-dir .
    echo elsewhere >other.html
    local effects='#paired-effects :checked + span, #paired-effects tbody'
    browse raw_TILE_LOOP.html \
        text h2 \
        text '#absolute-cost .selector label' \
        focus '#absolute-cost .plot' text '#absolute-cost .tooltip:not([hidden])' \
        eval "\$('#absolute-cost .plot').textContent.includes('MxFp4')" \
        click '#absolute-cost .selector label:last-child' \
        eval "\$('#absolute-cost .plot').textContent.includes('MxFp4')" \
        check "\$\$('#absolute-cost .whisker[d]').length === \$\$('#absolute-cost rect.mark').length" \
        check "!\$('#paired-effects .whisker') && !\$('#absolute-cost .faded')" \
        check "!\$\$('figure').some(figure => /seed|loop_factor/.test(figure.textContent))" \
        text '#absolute-cost figcaption, #interactions h3, .impact-bundle, #null-results, .impact-actions' \
        text "$effects" click '#paired-effects label:nth-child(3)' text "$effects" click '#findings a' \
        open other.html go back text "$effects" go reload text "$effects" \
        text '#absolute-cost .selector :checked + span' click summary fits 1280x900 fits 390x800
    [[ ${lines[7]} == MATH_ISOLATE* && ${lines[7]#* } != "${lines[6]#* }" ]]
    same "${lines[8]} ${lines[9]} ${lines[10]}" "${lines[7]} ${lines[7]} HiFi4"
    same "${lines[0]}" "Findings | Bottlenecks | Absolute cost | Paired effects | Interactions | Coupling and confounding | Null results | What to actually do | Method and caveats"
    same "${lines[1]}" "LoFi | HiFi2 | HiFi4"
    same "${lines[2]}" "Float16_b: L1_TO_L1 geometric mean, cycles per tile 40 minimum 40 maximum 40 observed range 0 samples 16 median 40 interquartile range 40"
    same "${lines[3]} ${lines[4]}" "true false"
    stdout_has "raw.csv · TILE_LOOP · 32 configurations · geometric mean" "observed min–max range" \
        "are not a dest_acc effect" "formats.input_A against Float16_b, by math_fidelity" \
        "The independent effect of dest_acc cannot be identified" "dest_acc=No, rt_dim=1, ct_dim=4" \
        "exactly equal" "+192" "Optimise math"
}

@test "dest_acc is split on common ground only, and a small or odd report says what it lacks" {
    printf 'formats.output,dest_acc,n,mean(L1_TO_L1)\nA,No,1,10\nA,No,2,99\nA,Yes,1,20\nB,No,1,7\n' >split.csv
    printf 'name,mean(MATH_ISOLATE)\n</script><img src=x>,5\n' >one.csv
    expect 0 sweepdiff impact split.csv --out-dir .
    expect 0 sweepdiff impact one.csv --out-dir .
    browse split_rows.html \
        check "\$\$('#absolute-cost rect.faded').length === 1" text '#absolute-cost figcaption' \
        open one_rows.html click summary text main
    stdout_has "only those measured with both values of dest_acc: 2 of 4" \
        "no effect is estimable" "Not available" "Not measured" "name=</script><img src=x>"
}
