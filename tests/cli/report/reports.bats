#!/usr/bin/env bats
# diff on sweep CSVs, and the reports that it shares with compare.

load ../support/project

setup() {
    isolate
    cat >old.csv <<'EOF'
fidelity,tile_cnt,chip,marker,mean(L1_TO_L1),std(L1_TO_L1),mean(L1_CONGESTION[UNPACK]),mean(L1_CONGESTION[PACK])
MathFidelity.LoFi,8.0,constant,TILE_LOOP,1000,1,100,100
MathFidelity.LoFi,8.0,constant,INIT,300,1,0,0
MathFidelity.HiFi4,16.0,constant,TILE_LOOP,2000,1,100,100
EOF
    cat >new.csv <<'EOF'
marker,chip,tile_cnt,fidelity,mean(L1_CONGESTION[PACK]),mean(L1_CONGESTION[UNPACK]),mean(L1_TO_L1)
TILE_LOOP,constant,16,MathFidelity.HiFi4,100,100,1500
INIT,constant,8,MathFidelity.LoFi,0,0,330
TILE_LOOP,constant,8,MathFidelity.LoFi,100,100,1234.5
EOF
}

@test "real Blackhole results give the known answers" {
    need_shared_data
    gate=$SHARED_DATA/blackhole-gate
    counts='.counts | [.compared, .regressions, .improvements, .new, .missing]'
    expect 0 sweepdiff diff "$gate/baseline.csv" "$gate/current" --json
    json "$counts" '[108,0,0,0,0]'
    expect 0 sweepdiff diff "$gate/baseline.csv" "$gate/current" --json --threshold 2% --min-cycles 30
    json "$counts" '[108,0,0,0,0]'
    expect 1 sweepdiff diff "$gate/baseline.csv" "$gate/current" --json --threshold 1%
    json "$counts" '[108,2,0,0,0]'

    cp -r --no-preserve=mode "$gate/current" slower
    file=perf_eltwise_unary_typecast/perf_eltwise_unary_typecast.csv
    awk -F, -v OFS=, 'NR > 1 { $(NF - 1) *= 1.5 } 1' "$gate/current/$file" >"slower/$file"
    expect 1 sweepdiff diff "$gate/baseline.csv" slower --json --threshold 2% --min-cycles 30
    json "$counts" '[108,36,0,0,0]'
    expect 0 sweepdiff diff "$gate/baseline.csv" slower --threshold 2% --min-cycles 30 \
        --module-threshold perf_eltwise_unary_typecast=0.6
}

@test "a small comparison prints every point" {
    expect 1 sweepdiff diff old.csv new.csv
    stdout_has 'Regressions: 2 points, in cycles' '+10.00%' 'Within the rule: 6 points'
    same "$(grep -c 'LoFi\|HiFi4' <<<"$output")" 9
}

@test "a larger one groups points, hides constants and aligns columns" {
    printf 'MathFidelity.HiFi4,%s,constant,TILE_LOOP,9,1,9,9\n' {20..29} >>old.csv
    printf 'TILE_LOOP,constant,%s,MathFidelity.HiFi4,9,9,9\n' {20..29} >>new.csv
    expect 1 sweepdiff diff old.csv new.csv
    same "$output" "REGRESSION  2 of 39 points regressed

What the regressions share
  only at   fidelity = LoFi
  L1_TO_L1  end to end, 2 of 13 points regressed, up to +23.45%; 1 improved, -25.00%
  none in   L1_CONGESTION[PACK] and L1_CONGESTION[UNPACK]

Regressions: 2 points in 1 finding, in cycles
   change  baseline  current  marker     run type  points  fidelity  tile_cnt
  +23.45%      1000   1234.5  TILE_LOOP  L1_TO_L1       2  LoFi      8

Improvements: 1 point, in cycles
   change  baseline  current  marker     run type  fidelity  tile_cnt
  -25.00%      2000     1500  TILE_LOOP  L1_TO_L1  HiFi4     16

  baseline  old.csv
  current   new.csv
  rule      a median worse by more than 5%
  points    39 compared, 2 regressions, 1 improvement"
    same "$(ls)" $'new.csv\nold.csv'
    [ ! -e "$SWEEPDIFF_HOME" ]
}

@test "the CSVs have the fixed columns, worst row first" {
    expect 1 sweepdiff diff old.csv new.csv --out-dir out --json
    same "$(cut -d, -f1-12 out/regression_report.regressions.csv)" \
        "marker,run_type,current,baseline,delta_pct,delta_cycles,test_module,chip,fidelity,tile_cnt,sweepdiff.status,sweepdiff.unit
TILE_LOOP,L1_TO_L1,1234.5,1000,23.45,234.5,,constant,MathFidelity.LoFi,8,regression,cycles
INIT,L1_TO_L1,330,300,10.00,30,,constant,MathFidelity.LoFi,8,regression,cycles"
    same "$(wc -l <out/regression_report.points.csv)" 10
    same "$(tail -n 1 out/regression_report.points.csv | cut -d, -f5,6,11)" "-25.00,-500,improvement"
    same "$(cat out/regression_report.verdict.json)" "$output"
    grep -qF '| +23.45% | 1000 | 1234.5 | TILE_LOOP |' out/regression_report.md
}

@test "a zero baseline is shown as an absolute change" {
    sed -i '/^INIT/s/,0,0,/,3,0,/' new.csv
    expect 1 sweepdiff diff old.csv new.csv --run-types L1_CONGESTION --out-dir out
    stdout_has "1 of 6 points regressed" " +3  "
    same "$(sed -n 2p out/*.regressions.csv | cut -d, -f2-6)" "L1_CONGESTION[PACK],3,0,,3"
    same "$(jq .points[0].delta_pct out/*.verdict.json)" null
    grep -qF '+3 cycles' out/*.junit.xml
}

@test "a number that turns into NaN is shown as invalid, and does not pass" {
    printf 'marker,mean(X)\nINIT,1\nKERNEL,2\n' >old.csv
    printf 'marker,mean(X)\nINIT,-nan\nKERNEL,2\n' >new.csv
    expect 1 sweepdiff diff old.csv new.csv
    stdout_has "invalid         1  INIT" "1 compared, 1 failed, 0 regressions"
    expect 0 sweepdiff diff new.csv old.csv --json
    json '.counts | [.compared, .invalid, .improvements]' '[1,1,0]'
}

@test "a side of several files is judged by its median" {
    for run in 1:1000 2:9000 3:1010; do
        printf 'marker,mean(X)\nINIT,%s\n' "${run#*:}" >"run${run%:*}.csv"
    done
    expect 0 sweepdiff diff run1.csv 'run*.csv' --json
    json .current.files 3
    expect 2 sweepdiff diff run*.csv
    stderr_has "quote a glob"
}

@test "256 regressions exit 1" {
    for cost in 100 200; do
        { echo 'n,marker,mean(X)'; seq -f "%g,INIT,$cost" 256; } >$cost.csv
    done
    expect 1 sweepdiff diff 100.csv 200.csv
    stdout_has "256 of 256" "256  256 values"
    neither_has "more findings"
}

# stages FILE STALL: 96 points. STALL slows unpack everywhere, which shows end to end only at LoFi.
stages() {
    awk -v stall="$2" 'BEGIN {
        print "size,fidelity,op,marker,mean(L1_TO_L1),mean(UNPACK_ISOLATE),mean(MATH_ISOLATE)"
        for (i = 0; i < 32; i++) {
            size = 1 + int(i / 2) % 8
            printf "%d,MathFidelity.%s,%s,TILE_LOOP,%d,%d,700\n", size, i % 2 ? "HiFi4" : "LoFi",
                i < 16 ? "add" : "mul", i % 2 ? 4000 : 1000 * size + 120 * stall, 500 + size + 200 * stall
        }
    }' >"$1"
}

@test "the reports lead with what the regressions share, and merge rows that say the same" {
    stages old.csv 0
    stages new.csv 1
    expect 1 sweepdiff diff old.csv new.csv --out-dir out
    same "$(sed -n 3,10p <<<"$output")" "What the regressions share
  L1_TO_L1        end to end, 4 of 32 points regressed, up to +12.00%, only at size = 1 or 2 and fidelity = LoFi
  UNPACK_ISOLATE  32 of 32 points regressed, up to +39.92%
  none in         MATH_ISOLATE

Regressions: 36 points in 32 findings, in cycles
   change  baseline  current  marker     run type        points  fidelity    op       size
  +39.92%       501      701  TILE_LOOP  UNPACK_ISOLATE       6  HiFi4,LoFi  add,mul  1"
    same "$(sed -n 5p out/*.md)" '## What the regressions share'
    grep -qF 'end to end, 4 of 32 points regressed, up to +12.00%' out/*.md

    grep -qF -- '- **baseline**: old.csv' out/*.md

    sed -i 's/UNPACK_ISOLATE/<img src=x>/' old.csv new.csv
    expect 1 sweepdiff diff old.csv new.csv --out-dir out
    same "$(grep -c 'img src.*32 of 32' out/regression_report.md) $(cat out/*.md | grep -c '[^\]<img')" '1 0'

    awk -F, -v OFS=, 'NR > 1 { $6 += 10 * NR } 1' new.csv >uneven.csv
    expect 1 sweepdiff diff old.csv uneven.csv
    stdout_has "and 22 more findings"
}

@test "what happened to L1_TO_L1 is always said" {
    stages old.csv 0
    stages new.csv 0.25
    expect 1 sweepdiff diff old.csv new.csv
    stdout_has "end to end, 32 of 32 points within the rule, up to +3.00%"
    expect 0 sweepdiff diff old.csv new.csv --threshold 50%
    stdout_has "end to end, 32 of 32 points within the rule, up to +3.00%"
    expect 1 sweepdiff diff old.csv new.csv --run-types UNPACK_ISOLATE
    stdout_has "L1_TO_L1        left out by the rule"
    sed -i 's/L1_TO_L1/PACK_ISOLATE/' old.csv new.csv
    expect 1 sweepdiff diff old.csv new.csv
    stdout_has "L1_TO_L1        not measured"
}

@test "no stale report outlives a clean comparison, or one without a verdict" {
    expect 1 sweepdiff diff old.csv new.csv --out-dir out
    echo mine >out/notes.txt
    expect 0 sweepdiff diff old.csv old.csv --out-dir out
    same "$(wc -l <out/regression_report.regressions.csv)" 1
    same "$(grep -lF 23.45 out/*)" ""
    expect 2 sweepdiff diff old.csv absent.csv --out-dir out
    same "$(ls -A out)" $'notes.txt\nsummary.md'
}

@test "inside a repository, diff follows its rule" {
    git init -q
    echo "threshold: 30%" >.sweepdiff.yml
    mkdir below && cd below
    expect 0 sweepdiff diff ../old.csv ../new.csv
    stdout_has "more than 30%"
}

@test "text from users stays text" {
    for cost in 1 2; do
        printf 'name,marker,mean(X)\n"=cmd|<b>*x*",%s,%s\nplain,INIT,1\n' $'\e[31m行列' $cost >$cost.csv
    done
    expect 1 sweepdiff diff 1.csv 2.csv --out-dir out
    neither_has $'\e'
    stdout_has '行列' '=cmd|<b>*x*'
    grep -qF '=cmd\|&lt;b&gt;\*x\*' out/regression_report.md
    grep -qF ",'=cmd|<b>*x*," out/regression_report.points.csv
}

@test "wide characters keep the columns aligned" {
    for cost in 1 2; do printf 'marker,mean(X)\n行列行列,%s\nabc,%s\n' $cost $cost >$cost.csv; done
    expect 1 sweepdiff diff 1.csv 2.csv
    stdout_has "  行列行列  X" "  abc       X"
}

@test "colour is for a terminal without NO_COLOR" {
    TERM=xterm expect 1 script -qec "sweepdiff diff old.csv new.csv" /dev/null
    stdout_has $'\e[1;31mREGRESSION'
    TERM=xterm NO_COLOR=1 expect 1 script -qec "sweepdiff diff old.csv new.csv" /dev/null
    neither_has $'\e['
}

@test "progress is one redrawn line on a terminal and plain lines in a log, with the time left" {
    new_project
    version B 1000 1000
    command="sweepdiff compare --baseline A --iterations 2 --refresh --run 'sleep 0.4; bench/run'"
    TERM=xterm expect 0 script -qec "$command" /dev/null
    stdout_has $'\r\e[Kcommand: run 1 of 2, current, about' $'left\r\e[K'
    expect 0 bash -c "$command"
    stderr_has $'\ncommand: run 1 of 2, current, about' $'left\n'
    neither_has $'\r' $'\e'
}

@test "a reader that leaves early does not change the exit code" {
    same "$(sweepdiff diff old.csv new.csv | true; echo "${PIPESTATUS[0]}")" 1
}

@test "a large comparison has every point in order, and the same reports on one core as on all" {
    rows() {
        awk -v step="$1" 'BEGIN {
            print "n,note,marker,mean(X),mean(Y)"
            for (n = 1; n <= 25000; n++) printf "%d,%060d,M,%d,10000\n", n, 1, 10000 + n * step
        }'
    }
    rows 0 >old.csv
    rows 1 >new.csv
    expect 1 sweepdiff diff old.csv new.csv --out-dir out
    awk 'BEGIN {
        line = "M,%s,%d,10000,%.2f,%d,,%d,%060d,%s,cycles,lower,1,1,true,,\n"
        for (n = 25000; n; n--)
            printf line, "X", 10000 + n, n / 100, n, n, 1, (n > 500 ? "regression" : "unchanged")
        for (n = 1; n <= 25000; n++) printf line, "Y", 10000, 0, 0, n, 1, "unchanged"
    }' >wanted
    tail -n +2 out/regression_report.points.csv | sed 's/,[0-9a-f]*$//' | cmp - wanted
    cmp out/regression_report.regressions.csv <(head -n 24501 out/regression_report.points.csv)
    same "$(cut -d, -f18 out/regression_report.points.csv | sort -u | wc -l)" 50001
    same "$(tail -1 out/regression_report.points.csv | cut -d, -f18)" \
        "$(printf '|M|Y|n=25000,note=%060d' 1 | sha256sum | cut -c1-12)"

    mv out on_all
    core=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
    expect 1 taskset -c "$core" sweepdiff diff old.csv new.csv --out-dir out
    diff -rq on_all out
}
