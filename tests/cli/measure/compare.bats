#!/usr/bin/env bats
# Which commits are compared, by what rule, and what the user is told.

load ../support/project

setup() {
    new_project
}

@test "a slowdown fails, verdict first, after one build a side and interleaved runs" {
    version B 1000 1200
    between 1 A B
    same "${output%%$'\n'*}" "REGRESSION  bench: 1 of 2 points regressed"
    stdout_has "+20.00%      1000     1200  TILE_LOOP  L1_TO_L1  16"
    same "$(events build)" "A B"
    same "$(events run)" "A B B A A B B A B A"
}

@test "exactly the threshold passes, and an improvement is reported" {
    version B 1050 800
    between 0 A B
    stdout_has "PASS" "Improvements" "-20.00%"
}

@test "the commits and the rule are printed before anything is measured" {
    version B 1000 1000
    between 0 A B --threshold 0.025 --min-cycles 30
    output=${stderr:?}
    output=${output%%building*}
    stdout_has "$(git rev-parse --short=12 A) Version A" "$(git rev-parse --short=12 B) Version B" \
        "more than 2.5% and by more than 30 cycles" "0 cached, 6 to measure"
}

@test "the default baseline is the merge-base with origin/main, before a local main" {
    version B 1000 1000
    git update-ref refs/remotes/origin/main B
    version C 1000 2000
    git checkout -qb feature
    version D 1000 2000
    git checkout -qb upstream B
    version E 1 1
    git update-ref refs/remotes/origin/main E
    git checkout -q feature
    expect 1 sweepdiff compare bench --json
    json .baseline.commit "$(git rev-parse B)"
    json .current.commit "$(git rev-parse D)"
    stderr_has "merge-base with origin/main" "its last commit is"
}

@test "an arch and a test alone are a comparison" {
    git checkout -qb feature
    version B 2000 1000
    expect 1 sweepdiff blackhole bench --json
    json .arch blackhole
    json .report "$SWEEPDIFF_HOME/reports/blackhole/bench/$(git rev-parse --short=12 A)_vs_$(
        git rev-parse --short=12 B)_runtime/regression_report.md"
}

@test "every byte of the checkout and of .git is unchanged, and no hook runs" {
    version B 1000 1200
    for hook in post-checkout post-index-change reference-transaction; do
        printf '#!/bin/sh\necho "hook ran" >>"%s"\n' "$EVENTS" >".git/hooks/$hook"
        chmod +x ".git/hooks/$hook"
    done
    echo "1 1" >bench/cycles
    echo draft >bench/untracked
    before=$(fingerprint .)
    between 1 A HEAD
    between 0 A HEAD --dry-run
    expect 0 sweepdiff compare bench --baseline A --dirty --remove-worktrees
    same "$(fingerprint .)" "$before"
    same "$(events hook)" ""
}

@test "uncommitted edits to the inputs are left out, and said to be" {
    version B 1000 1000
    echo notes >unrelated
    between 0 A HEAD
    neither_has uncommitted
    echo "9000 9000" >bench/cycles
    between 0 A HEAD
    stderr_has "uncommitted edits are left out (bench/cycles)"
}

@test "in a large checkout, a cached verdict says that it has not looked for edits" {
    mkdir many && (cd many && seq 2000 | xargs touch)
    version B 1000 1000
    echo "9000 9000" >bench/cycles
    between 0 A HEAD
    stderr_has "uncommitted edits are left out (bench/cycles)"
    between 0 A HEAD
    stderr_has "uncommitted edits, if you have any, are left out" --dirty
    between 0 A HEAD --dry-run
    stderr_has "uncommitted edits are left out (bench/cycles)"
    git commit -q --allow-empty -m "The same inputs"
    between 0 B HEAD
    stderr_has "uncommitted edits are left out (bench/cycles)"
}

@test "a command's default report folder is named by the commits and the variant" {
    version B 1000 1200
    local pair
    pair=$(git rev-parse --short=12 A)_vs_$(git rev-parse --short=12 B)
    expect 1 sweepdiff compare --run bench/run --paths bench --baseline A --json
    json .variant runtime
    json .report "$SWEEPDIFF_HOME/reports/native/command/${pair}_runtime/regression_report.md"
}

@test "--dirty measures the edits against HEAD" {
    expect 2 sweepdiff compare bench --dirty
    stderr_has "no uncommitted edits"
    echo "1000 1500" >bench/cycles
    expect 1 sweepdiff compare bench --dirty
    stdout_has "+50.00%" "working tree"
    expect 1 sweepdiff compare bench --dirty --json
    json .sweeps.measured 0
    for measured in 10 0; do
        expect 1 sweepdiff compare --run bench/run --dirty --out-dir reports --json
        json .sweeps.measured $measured
    done
}

@test "a commit that touches none of the inputs runs nothing" {
    echo words >README
    commit "Write about it" B
    between 0 A B --json --out-dir ../out
    json '[.verdict, .inputs_identical, .sweeps.measured]' '["pass",true,0]'
    grep -q "inputs are identical" ../out/regression_report.md
    same "$(cat "$EVENTS")" ""
    [ ! -e "$SWEEPDIFF_HOME/worktrees" ]
}

@test "a dry run says what is cached, and measures and writes nothing" {
    version B 1000 1000
    version C 1000 2000
    between 0 A B --dry-run --json
    json '[.verdict, .sweeps.planned]' '["dry-run",6]'
    [ ! -e "$SWEEPDIFF_HOME" ]
    between 0 A B
    before=$(fingerprint "$SWEEPDIFF_HOME")
    between 0 B C --dry-run --iterations 3
    stdout_has "3 cached, 3 to measure"
    between 0 B C --dry-run
    stdout_has "0 cached, 6 to measure"
    same "$(fingerprint "$SWEEPDIFF_HOME")" "$before"
}

@test "floors, thresholds by metric and ignored points narrow the gate" {
    version B 1100 1300
    between 1 A B --min-cycles 100 --json
    json .counts.regressions 1
    between 0 A B --min-delta 300cycles
    between 1 A B --min-delta 300ms
    between 0 A B --metric-threshold 'L1_*=30%'
    between 0 A B --ignore tile_cnt=16 --threshold 10% --json
    json '[.counts.ignored, .counts.regressions]' '[1,0]'
    between 2 A B --ignore TILE_LOOP
    stderr_has "no point is left to judge"
}

@test "new and missing points are reported, and fail only when asked to" {
    sed -i 's/"16,/"32,/' bench/run
    version B 1000 9000
    between 0 A B --json
    json '.counts | [.compared, .new, .missing, .regressions]' '[1,1,1,0]'
    between 1 A B --fail-on missing
    stdout_has "1 missing (--fail-on missing)" "Missing" "New"
}

@test "several tests give one summary, one exit code and a folder each" {
    cat >>.sweepdiff.yml <<'EOF'
  lenient:
    run: bench/run
    threshold: 50%
EOF
    version B 1000 1200
    expect 1 sweepdiff compare --all --baseline A --out-dir ../out
    stdout_has "REGRESSION  1 of 2 tests regressed" "PASS        lenient"
    same "$(jq -r .verdict ../out/{bench,lenient}/*.verdict.json | paste -sd ' ')" "regression pass"
    expect 0 sweepdiff compare lenient bench --baseline A --threshold 25% --json
    json '[.verdict, [.tests[].test], .sweeps.measured]' '["pass",["lenient","bench"],0]'
    same "$(jq -r .verdict ../out/*.verdict.json)" regression
    expect 2 sweepdiff compare --all --baseline nowhere --out-dir ../out
    same "$(find ../out -type f)" ../out/summary.md
}

@test "--all leaves out a test that the baseline has no file of, but not a typo" {
    echo '  added: {paths: [extra], run: extra/run}' >>.sweepdiff.yml
    mkdir extra && cp bench/run extra
    version B 1000 1000
    expect 0 sweepdiff compare --all --baseline A
    stderr_has "'added' is left out"
    sed -i 's/\[extra\]/[extre]/' .sweepdiff.yml
    expect 2 sweepdiff compare --all --baseline A
    stderr_has "'extre'"
}

@test "a test that breaks leaves the others their verdicts, and exits 2" {
    printf 'tests:\n  broken: {run: exit 3}\n  bench: {run: bench/run}\n' >.sweepdiff.yml
    version B 1000 1200
    expect 2 sweepdiff compare --all --baseline A --json
    json '[.verdict, [.tests[].verdict]]' '["error",["error","regression"]]'
}

@test "the working tree's configuration serves both sides, unless a commit's is asked for" {
    echo "threshold: 90%" >>.sweepdiff.yml
    version B 1000 1200
    between 0 A B
    stderr_has ".sweepdiff.yml differs between the two commits"
    between 1 A B --config-from A
    git show A:.sweepdiff.yml >../strict.yml
    between 1 A B --config ../strict.yml
}

@test "worktrees are shown, or removed, on request" {
    version B 1000 1000
    between 0 A B --keep-worktrees
    baseline=$(sed -n 's/.*baseline worktree: //p' <<<"$stderr")
    current=$(sed -n 's/.*current worktree: //p' <<<"$stderr")
    same "$(cat "$baseline/bench/name" "$current/bench/name" | paste -sd ' ')" "A B"
    same "${#baseline}" "${#current}"
    [ ! -e "$baseline/.sweepdiff.yml" ]
    between 0 A B --refresh --remove-worktrees
    [ ! -e "$baseline" ]
    [ ! -e "$current" ]
}
