#!/usr/bin/env bats
# The kit and the comparison's page, in Chromium.
# shellcheck disable=SC2016 # $() in single quotes is JavaScript's

load ../cli/support/scripted
load browser

setup() {
    isolate
    PAGE=out/regression_report.html
    TOOLTIP='$(".tooltip:not([hidden])")'
}

# sweep FILE SIZES FACTOR: 8 points for each size. FACTOR applies to HiFi4 in TILE_LOOP's L1_TO_L1,
# and the column "passes" follows the fidelity.
sweep() {
    awk -v sizes="$2" -v factor="$3" 'BEGIN {
        print "size,fidelity,passes,marker,mean(L1_TO_L1),mean(PACK_ISOLATE)"
        for (size = 1; size <= sizes; size++)
            for (high = 0; high < 2; high++) {
                row = size (high ? ",MathFidelity.HiFi4,4" : ",MathFidelity.LoFi,1")
                printf "%s,INIT,300,200\n", row
                printf "%s,TILE_LOOP,%d,%d\n", row, size * 1000 * (high ? factor : 1), size * 500
            }
    }' >"$1"
}

@test "the driver fails on a script error, and on a request for another file" {
    echo '<script>absent()</script>' >throws.html
    expect 1 node "$SOURCE_DIR/tests/services/browser.mjs" throws.html
    stderr_has "absent is not defined"
    : >other.js
    echo '<script src="other.js"></script>' >asks.html
    expect 1 node "$SOURCE_DIR/tests/services/browser.mjs" asks.html
    stderr_has "the page asked for" other.js
}

@test "every part of the kit gives exact values to keys and pointer, and fits a phone" {
    local web=$SOURCE_DIR/lib/report/draw/web
    {
        echo '<!DOCTYPE html><meta charset="utf-8"><style>' && cat "$web/main.css"
        echo '</style><main></main><script>'
        cat "$web"/*.js "$SOURCE_DIR/tests/services/kit_page.js" && echo '</script>'
    } >kit.html
    browse kit.html \
        text '#trend .axis-title, #bars .axis-title' \
        press Tab text .tooltip press ArrowRight text .tooltip \
        press Escape check '$("#trend .tooltip").hidden' hover '#trend .step' text .tooltip \
        hover h1 press Tab text .tooltip text '#bars .name' \
        focus '#heat .plot' press ArrowDown text .tooltip press End text .tooltip \
        eval '$$("#stack .mark").slice(0, 2).map(bar => bar.getBBox().width).reduce((a, b) => Math.round(b / a))' \
        focus '#choice input' press ArrowRight text '#choice .remark' \
        click 'th:nth-child(2) button' text 'td:first-child' \
        click 'th:first-child button' text 'td:first-child' \
        click '.tools button:last-child' text 'td:first-child' \
        focus '.tools input' type '-n10 -"name=two words"' text 'td:first-child' \
        retype 'name=""' text '.tools [role]' retype 1.5 text 'td:first-child' \
        click '#trend .plot' check "$TOOLTIP" wheel 20 check "!$TOOLTIP" \
        press Home check "$TOOLTIP" size 1280x300 wheel 600 check "!$TOOLTIP" \
        fits 360x700
    seen 'time (ms) | commit | cost (cycles) | format' \
        'Commit 0 time 1.5 ms' 'Commit 1 no value does not build' \
        'Commit 15 time 1.8 ms step +20.00%' \
        'Float16_b: math geometric mean 100.125 cycles minimum 80 cycles maximum 130 cycles observed range 50 cycles samples 4' \
        'Float16_bn = 4 | MxFp4 (2x register A/B + direct indexing)n = 8 | Int8n = 2' \
        'Bfp8_b, LoFi speedup 1.23456x' 'Bfp8_b, HiFi4 speedup not measured' 3 'choice 1' \
        'n9 | n10 | n100' 'n9 | n10 | n100' 'two words' 'n9 | n100' 'No row matches' n9
}

@test "the page gives the verdict, what regressions share, and a way from a bar to its points" {
    sweep old.csv 6 1
    sweep new.csv 6 1.25
    expect 1 sweepdiff diff old.csv new.csv --out-dir out
    browse "$PAGE" \
        text .banner text '#all-points .axis-title' text '#what-the-regressions-share .facts' \
        focus '#all-points .plot' press ArrowRight text .tooltip press Enter text '#runs .facts' \
        text '[aria-current]' focus '#where-the-regressions-lie .plot' press Enter \
        eval '$(".tools input").value' text '.tools [role]' \
        click 'th:nth-child(4) button' text 'tbody tr:first-child' \
        focus 'tbody tr' press ArrowDown press Enter text '#runs .facts' \
        eval 'getComputedStyle(document.body).color' theme dark eval 'getComputedStyle(document.body).color' \
        fits 360x700
    seen 'REGRESSION performance comparison 6 of 48 points regressed' \
        'baseline (cycles) | current (cycles) | baseline (cycles) | change (%)' \
        'only at marker = TILE_LOOP and fidelity = HiFi4 L1_TO_L1 end to end, 6 of 24 points regressed, up to +25.00% none in PACK_ISOLATE' \
        'TILE_LOOP · L1_TO_L1 status regression change +25.00% (+500 cycles) baseline 2,000 cycles current 2,500 cycles fidelity HiFi4 passes 4 size 2' \
        'status regression change +25.00% (+500 cycles) baseline 2,000 cycles current 2,500 cycles fidelity HiFi4 passes 4 size 2' \
        'regression +25.00% 2,000 2,500 TILE_LOOP L1_TO_L1 HiFi4 4 2' \
        'status=regression marker=TILE_LOOP' '1–6 of 6 rows' \
        'regression +25.00% 6,000 7,500 TILE_LOOP L1_TO_L1 HiFi4 4 6' \
        'status regression change +25.00% (+1,250 cycles) baseline 5,000 cycles current 6,250 cycles fidelity HiFi4 passes 4 size 5' \
        'rgb(27, 32, 39)' 'rgb(228, 232, 238)'
}

@test "units, directions, zero baselines, one-sided points and each run are shown" {
    local run
    for run in 1 2 3; do
        printf 'Benchmark%s\n' "Sort 10 200${run}000.1 ns/op 0 allocs/op" 'Copy 10 100 MB/s' \
            'Gone 10 5 ns/op' >old$run.txt
        printf 'Benchmark%s\n' "Sort 10 300${run}000.1 ns/op 2 allocs/op" 'Copy 10 200 MB/s' \
            'Added 10 7 ns/op' >new$run.txt
    done
    expect 1 sweepdiff diff 'old*' 'new*' --out-dir out
    browse "$PAGE" \
        click '#points-and-their-runs label:last-child' text 'tbody tr' \
        click 'tbody tr:nth-child(2)' focus '#runs .plot' press End text .tooltip text '#runs div:first-child > .facts' \
        click 'tbody tr:last-child' text '#runs .facts' \
        text '#all-points .halo' \
        click '#all-points label:last-child' text '#all-points figure:first-child :is(.axis-title, figcaption)'
    seen 'regression +2 allocs 0 allocs 2 allocs BenchmarkSort allocs/op | regression +49.95% +49.7% to +50.2% 2.002 ms 3.002 ms BenchmarkSort ns/op | improvement +100.00% 100 MB/s 200 MB/s BenchmarkCopy MB/s | new 7 ns BenchmarkAdded ns/op | missing 5 ns BenchmarkGone ns/op' \
        'Run 3 baseline 2.003 ms current 3.003 ms' \
        'status regression change +49.95% (+1 ms) interval +49.7% to +50.2% baseline 2.002 ms current 3.002 ms baseline runs 2.001 ms; 2.002 ms; 2.003 ms current runs 3.001 ms; 3.002 ms; 3.003 ms' \
        'status missing baseline 5 ns' \
        'from zero: off the scale' \
        'baseline (MB/s) | current (MB/s) | Each point is a median of runs. Below the line is worse.'
}

@test "hostile names stay text, and accepted and identical comparisons have their pages" {
    new_project
    local hostile='</script><!--<script><img src=x onerror=alert(1)>{{script}}&amp;'
    sed -i "s|TILE_LOOP|${hostile//&/\\&}|; s|tile_cnt|__proto__|" bench/run
    commit "$hostile" B
    version C 1200 1200
    commit Nothing D
    between 0 B C --out-dir out --accept 'bench 25%'
    between 0 C D --out-dir identical
    expect 1 sweepdiff compare --run bench/run --baseline B --current C --arch '</title><b>' --out-dir titled
    browse "$PAGE" \
        text 'tbody tr:first-child' focus .plot text '.tooltip strong' \
        eval '$("main > .facts dd").innerText.slice(13)' text '#notes li:first-child' \
        eval '$$("script, img").length' \
        open identical/regression_report.html text '.banner, section' \
        open titled/regression_report.html check 'document.title.includes("</title><b>") && !$("b")'
    seen "accepted +20.00% 1,000 1,200 $hostile L1_TO_L1 8" "$hostile · L1_TO_L1" "$hostile (B)" \
        '--accept (bench 25%) accepts 2 regressions' 2 \
        'PASS bench the inputs are identical at both commits, so nothing was run'
}

@test "the demo's page says that it is a model's, finds what is typed, and keeps its view" {
    expect 0 sweepdiff demo --out-dir out
    # Of its three explanations, two say the same.
    local twice
    twice=$(jq -r '.explanations[].explanation' out/*.json | sort | uniq -d)
    same "$(grep -cxF "    $twice" <<<"$output")" 1
    echo elsewhere >other.html
    local rows='.tools [role]' first='#points-and-their-runs tbody tr:first-child' all='#points-and-their-runs label:last-child'
    local types='[...new Set($$("[data-title=run_type]").map(cell => cell.innerText))].join()'
    local state='[$(".tools input").value, $("#points-and-their-runs :checked").value, $("[aria-sort]").innerText, $("tr[aria-current]").innerText, $("#runs").innerText].join()'
    browse "$PAGE" text h1 focus .plot \
        eval '$$(".axis-title, th, .tooltip, #runs dd").map(node => node.textContent).join().match(/(model )?cycles/g).every(text => text === "model cycles")' \
        size 390x800 check '$("#cause-by-the-model-s-cycles .facts").getBoundingClientRect().bottom < innerHeight' \
        check '$$("#cause-by-the-model-s-cycles .selector label").every(node => !node.innerText.includes("="))' \
        fits 1280x900 check '$("#points-and-their-runs .scroll").dataset.layout !== "stacked"' fits 390x800 size 1280x900 \
        focus '.tools input' type run_type=L1_TO_L1 eval "$types" text '#runs > h3' \
        retype MATH_ISOLATE text '#points-and-their-runs .table + .remark' check '$("#runs").hidden' \
        retype 'regression run_type = L1_TO_L1' click "$all" text "$rows" \
        focus '.tools input' retype 'run type != L1_TO_L1 regression' text "$rows" \
        retype PACK_ISOLATE eval "$types" text "$rows" retype 'regression PACK_ISO' text "$rows" \
        retype MathFidelity.LoFi text "$rows" retype math_fidelity=MathFidelity.LoFi text "$rows" \
        retype 14319 text "$rows" retype 'current=14,319 +26.00%' text "$rows" \
        retype 'regression run_type=PACK_ISOLATE' focus '.tools select' pick L1_TO_L1 \
        eval '$(".tools input").value' \
        click '#points-and-their-runs th:nth-child(3) button' click '.tools span button:last-child' \
        check "\$('#runs').innerText.includes(\$('$first [data-title=current]').innerText)" \
        click '#points-and-their-runs tbody tr:nth-child(3)' eval "$state" open other.html go back eval "$state" \
        go reload eval "$state" text "$rows"
    [[ ${lines[15]} == 'regression run_type=L1_TO_L1,1,baseline'* ]]
    seen 'REGRESSION perf_eltwise_binary on wormhole (model)' true L1_TO_L1 \
        'perf_eltwise_binary · TILE_LOOP · L1_TO_L1' \
        'Only unchanged points match. “All points” lists the 288.' '1–12 of 132 rows' '1–12 of 384 rows' \
        PACK_ISOLATE '1–12 of 288 rows' 'No row matches' '1–12 of 864 rows' '1–12 of 864 rows' \
        '1–4 of 4 rows' '1–4 of 4 rows' 'regression run_type=L1_TO_L1' \
        "${lines[15]}" "${lines[15]}" "${lines[15]}" '13–24 of 132 rows'
}

@test "an undecided point has its status, and the interval that the terminal gives" {
    new_scripted_project
    version B 1000 1000
    script '[[ $name == A ]] || k=$((k + 1))' 'small=$((900 + k % 3 * 100))'
    between 0 A B --max-iterations 6 --out-dir out
    local interval
    interval=$(grep -o '[-+][0-9.]*% to [-+][0-9.]*%' <<<"$output")
    printf 'BenchmarkSort 1 %s ns/op\n' 100 140 90 >old.txt
    printf 'BenchmarkSort 1 %s ns/op\n' 120 95 150 >new.txt
    expect 1 sweepdiff diff old.txt new.txt --out-dir files
    browse "$PAGE" text .word text 'tbody :is([data-title=status], [data-title=interval])' \
        text '#all-points figure:first-child .legend' text '#runs dd:nth-of-type(3)' \
        check '$("tbody .tone-doubt") && $(".banner.tone-doubt")' fits 390x800 \
        open files/regression_report.html check '$("[data-title=interval]").innerText.startsWith("may be noise")'
    seen UNDECIDED "undecided | $interval" 'undecided (1) unchanged (1)' "$interval"
}

@test "beyond its cap the page keeps every finding, says so, and still holds one page of rows" {
    sweep old.csv 26000 1
    sweep new.csv 26000 1.25
    expect 1 sweepdiff diff old.csv new.csv --out-dir out
    (($(stat -c %s "$PAGE") < 6 << 20))
    browse "$PAGE" \
        eval '$("#cap").innerText.split(".")[0]' text '#points-and-their-runs label' \
        click '#points-and-their-runs label:last-child' click 'th:nth-child(4) button' \
        text 'tbody tr:first-child' click 'tbody tr' text '#runs .remark' \
        focus '.tools input' type 'regression size=777' text 'tbody tr' \
        check '$$("*").length < 1500'
    seen 'To stay quick, these charts and the table hold an even sample of 174,000 of the 182,000 unchanged points' \
        'Findings (26,000) | All points (200,000)' \
        'regression +25.00% 26,000,000 32,500,000 TILE_LOOP L1_TO_L1 HiFi4 4 26000' \
        'The page holds the runs of the first 2,000 points of each status.' \
        'regression +25.00% 777,000 971,250 TILE_LOOP L1_TO_L1 HiFi4 4 777'
}

@test "the causes have their source, and a flame graph that can be zoomed" {
    git init -q
    mkdir sweeps
    cp -r "$SOURCE_DIR"/sweeps/{kernels,perf_eltwise_binary} sweeps
    commit "Add a sweep" base
    sed -i '/^static inline void pack_tile(/,/^{/s|^{|{ for (int i = 0; i < 60; i++) __asm__ volatile("nop"); // <b>|' \
        sweeps/kernels/pack.h
    commit "Slow pack down"
    expect 1 sweepdiff compare perf_eltwise_binary --baseline base --run-types PACK_ISOLATE --out-dir out \
        -k formats.input_A=Bfp8_b,dest_acc=No,mathop=Elwadd,broadcast_type=None
    local names='$$("#flames text").map(text => text.textContent)'
    browse "$PAGE" \
        check '$("#hot-lines tbody tr").textContent.includes("pack_tile")' \
        check '$("#hot-lines tbody tr").textContent.includes("// <b>")' \
        hover '#flames .tone-bad.mark' text '.tooltip:not([hidden]) strong, .tooltip:not([hidden]) h3' \
        check "$names.includes('pack_tile')" \
        click '#flames .tone-bad.mark' \
        check '$("#flames .tone-bad.mark").getBBox().width > $("#flames .plot").clientWidth - 3' \
        fits 390x800
    seen pack_tile
}
