#!/usr/bin/env bats
# What a CI server reads: the JUnit file and GitHub's job summary.

load ../support/project

setup() {
    new_project
    JUNIT=out/regression_report.junit.xml
    SUMMARY=$BATS_TEST_TMPDIR/summary.md
}

# xml XPATH EXPECTED
xml() {
    same "$(xmllint --xpath "$1" "$JUNIT")" "$2"
}

# cases TESTS FAILURES ERRORS SKIPPED: as the suite declares them, and as its elements count.
cases() {
    xml 'concat(//@tests, " ", //@failures, " ", //@errors, " ", //@skipped)' "$*"
    xml 'concat(count(//testcase), " ", count(//failure), " ", count(//error), " ", count(//skipped))' "$*"
}

# results FILE COUNT CYCLES [PADDING]: that many points, whose names start with PADDING.
results() {
    { echo 'n,marker,mean(L1_TO_L1)' && seq -f "${4:-}%.0f,TILE_LOOP,$3" "$2"; } >"$1"
}

@test "JUnit has a case for the verdict and for each point, and fails the regression" {
    version B 1000 1200
    between 1 A B --out-dir out
    cases 3 2 0 0
    xml 'string(//testcase[@name="verdict"]/failure/@message)' '1 of 2 points regressed'
    xml 'string(//testcase[2]/@classname)' sweepdiff.bench
    xml 'string(//testcase[@name="TILE_LOOP (L1_TO_L1) tile_cnt=16"]/failure)' \
        'regression, +20.00%, baseline 1000 cycles, current 1200 cycles'
}

@test "JUnit has no failure for an accepted or ignored slowdown, or identical inputs" {
    version B 1000 1200
    between 0 A B --out-dir out --accept 'bench 25%'
    cases 3 0 0 0
    between 0 A B --out-dir out --ignore tile_cnt=16
    cases 3 0 0 1
    commit "Nothing" C
    between 0 B C --out-dir out
    cases 1 0 0 0
}

@test "JUnit fails a missing point exactly when the gate does, though it sorts last" {
    results old.csv 1500 100
    results new.csv 1499 100
    expect 0 sweepdiff diff old.csv new.csv --out-dir out
    cases 1001 0 0 1
    expect 1 sweepdiff diff old.csv new.csv --out-dir out --fail-on missing
    cases 1001 2 0 0
    xml 'string(//testcase[2]/@name)' 'TILE_LOOP (L1_TO_L1) n=1500'
    xml 'substring-before(//testsuite/system-out, ";")' '1000 of 1500 points are listed'
}

@test "JUnit gives an error, and no failure, for another host's runs" {
    version B 1000 1200
    SWEEPDIFF_HOST=one between 1 A B
    SWEEPDIFF_HOST=two ALLOW_CROSS_HOST=1 between 2 A B --out-dir out
    cases 1 0 1 0
}

@test "JUnit stays small with long names, and keeps them distinct" {
    local long
    long=$(printf '<é%.0s' {1..700})
    results old.csv 1000 100 "$long"
    results new.csv 1000 200 "$long"
    expect 1 sweepdiff diff old.csv new.csv --out-dir out
    (($(stat -c %s "$JUNIT") < 2 << 20))
    xml 'count(//testcase) > 100 and count(//testcase) = count(//failure)' true
    same "$(grep -o ' name="[^"]*"' "$JUNIT" | sort | uniq -d)" ''
}

@test "hostile names stay text in JUnit" {
    local name='</testcase>]]><!--&amp;'\''' cycles
    for cycles in 100 200; do
        printf 'a<b,marker,mean(T)\n"""\001\377",%s,%s\n' "$name" $cycles >$cycles.csv
    done
    expect 1 sweepdiff diff 100.csv 200.csv --out-dir out
    cases 2 2 0 0
    xml 'substring-before(//testcase[2]/@name, "\x01")' "$name (T) a<b=\""
}

@test "a comparison without a verdict leaves no earlier JUnit file or page" {
    version B 1000 1200
    between 1 A B --out-dir out
    [[ -s $JUNIT && -s out/regression_report.html ]]
    between 2 A nowhere --out-dir out
    same "$(ls -A out)" summary.md
}

@test "the verdict file is not written when the page or the JUnit file cannot be" {
    version B 1000 1200
    local ending
    for ending in html junit.xml; do
        mkdir -p "$ending/regression_report.$ending/taken"
        between 2 A B --out-dir $ending
        [[ ! -e $ending/regression_report.verdict.json ]]
    done
}

@test "compare and diff append their reports to the job summary" {
    version B 1000 1200
    printf 'earlier' >"$SUMMARY"
    GITHUB_STEP_SUMMARY=$SUMMARY between 1 A B --out-dir out --json
    same "$(cat "$SUMMARY")" "earlier"$'\n\n'"$(cat out/regression_report.md)"
    results old.csv 1 100
    GITHUB_STEP_SUMMARY=$SUMMARY expect 0 sweepdiff diff old.csv old.csv
    same "$(grep '^# ' "$SUMMARY" | paste -sd ,)" '# REGRESSION: bench,# PASS: performance comparison'
}

@test "a test without a verdict is in the job summary beside those that pass" {
    printf '  broken:\n    run: "false"\n' >>.sweepdiff.yml
    version B 1000 1000
    GITHUB_STEP_SUMMARY=$SUMMARY expect 2 sweepdiff compare --all --baseline A
    same "$(grep '^# ' "$SUMMARY" | paste -sd ,)" '# PASS: bench,# ERROR: broken'
}

@test "every test's verdict reaches the job summary, however long the reports before it" {
    local long round
    long=$(printf 'x%.0s' {1..20000})
    results old.csv 25 100 "$long"
    results new.csv 25 200 "$long"
    for ((round = 0; round < 15; round++)); do
        GITHUB_STEP_SUMMARY=$SUMMARY expect 1 sweepdiff diff old.csv new.csv
    done
    (($(stat -c %s "$SUMMARY") <= 1 << 20))
    same "$(grep -c '^\*\*Verdict: 25 of 25 points regressed' "$SUMMARY")" 15
    same "$(grep -c "^\*Cut to fit GitHub's size limit" "$SUMMARY")" 15
    same "$(grep '^|' "$SUMMARY" | grep -v '|$')" ''
}

@test "a job summary that is full or cannot be written costs a note, not the verdict" {
    version B 1000 1200
    truncate -s $(((1 << 20) - 10)) "$SUMMARY"
    GITHUB_STEP_SUMMARY=$SUMMARY between 1 A B
    stderr_has "cannot add the report to \$GITHUB_STEP_SUMMARY" "limit of 1 MiB"
    same "$(stat -c %s "$SUMMARY")" $(((1 << 20) - 10))
    mkfifo unread
    local path
    for path in absent/summary.md bench unread; do
        GITHUB_STEP_SUMMARY=$path between 1 A B --json
        json .verdict regression
        stderr_has "cannot add the report to \$GITHUB_STEP_SUMMARY ('$path')"
    done
}
