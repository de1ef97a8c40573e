#!/usr/bin/env bats
# summary.md, in --out-dir.

load ../../support/project

setup() {
    new_project
    OUT=$BATS_TEST_TMPDIR/out
}

# summary STATUS ARGUMENT...: leaves summary.md in $output.
summary() {
    expect "$1" sweepdiff "${@:2}" --out-dir "$OUT"
    output=$(<"$OUT/summary.md")
}

headline() {
    sed -n 2p "$OUT/summary.md"
}

@test "it has every test, the gravest first, and its trailers accept the slowdown" {
    cat >>.sweepdiff.yml <<'END'
  a_steady: {run: 'printf "marker,mean(X)\nloop,5\n"'}
  broken: {run: 'echo words of the log; test $(cat bench/name) = A && bench/run'}
  drifting: {run: 'read -r _ n <bench/cycles; printf "marker,mean(X)\nsort,$((n + $(echo >>$EVENTS.n; wc -l <$EVENTS.n)))\n"'}
END
    version B 1000 1200
    summary 2 compare --all --baseline A
    same "$(head -1 <<<"$output")" "<!-- sweepdiff summary $(git rev-parse B) -->"
    same "$(headline)" "## ERROR: of 4 tests, 1 gave no verdict, 2 regressed, 1 passed"
    same "$(sed -n 's/^### //p' <<<"$output" | paste -sd ,)" \
        "ERROR: broken,REGRESSION: bench,REGRESSION: drifting,PASS: a_steady"
    stdout_has "| +20.00% | 1000 | 1200 |" "| interval |" "Version A" "Version B"
    [[ $output != *"words of the log"* ]]

    commit "Explain"$'\n\n'"$(grep ^Perf-Accept <<<"$output")"
    summary 0 compare bench drifting a_steady --baseline A
    same "$(headline)" "## ACCEPTED: of 3 tests, 2 got slower on purpose, 1 passed"
    summary 0 compare a_steady --baseline A
    same "$(headline)" "## PASS: a_steady: no regression in 1 point"
}

@test "doubt, invalid numbers and missing points never get a green headline" {
    local side
    for side in old new; do printf 'marker,mean(X)\nsort,5\ncopy,nan\n' >$side.csv; done
    summary 0 diff old.csv new.csv
    same "$(headline)" "## INCOMPLETE: no regression in 1 point; 1 point had no usable number"
    printf 'marker,mean(X)\nsort,5\ncopy,7\n' >old.csv
    printf 'marker,mean(X)\nsort,5\n' >new.csv
    summary 0 diff old.csv new.csv
    [[ $(headline) == "## INCOMPLETE: "*"1 point of the baseline went missing" ]]

    version B 1000 1001
    # shellcheck disable=SC2016 # the benchmark's shell expands it
    summary 0 compare --baseline A --no-trace --max-iterations 5 \
        --run 'echo >>$EVENTS; n=$(wc -l <$EVENTS); printf "marker,mean(X)\nsort,$((1000 + n * n * 37 % 61 * 10))\n"'
    [[ $(headline) == "## UNDECIDED: "* ]]

    summary 0 compare --baseline A --iterations 1 --run \
        'printf "tile_cnt,loop_factor,marker,mean(L1_TO_L1)\n1,1,INIT,500\n1,1,TILE_LOOP,900\n1,1,KERNEL,100\n"'
    [[ $(headline) == "## INCOMPLETE: "*"numbers fail their checks" ]]
}

@test "a test that a change removes keeps the headline from being green, and one that it adds does not" {
    printf '  extra: {paths: [extra], run: extra/run}\n' >>.sweepdiff.yml
    commit "Name a test" without
    cp -r bench extra
    commit "Add it" with
    summary 0 compare --all --baseline without
    same "$(headline)" "## PASS: of 2 tests, 1 passed, 1 had no baseline"
    summary 0 compare --all --baseline with --current without
    [[ $(headline) == "## INCOMPLETE: "* ]]
    stdout_has "| INCOMPLETE | extra | the current side no longer has it |"
}

@test "a failure replaces the earlier summary, a dry run leaves it, and the user's own file stays" {
    version B 1000 1000
    summary 0 compare bench --baseline A --iterations 1
    summary 0 compare bench --baseline A --dry-run
    stdout_has "## PASS"
    summary 2 compare bench --baseline absent
    [[ $(headline) == "## ERROR: "*absent* && $output != *PASS* ]]
    summary 2 diff absent.csv other.csv
    stdout_has "## ERROR: " absent.csv

    echo Mine >"$OUT/summary.md"
    summary 0 compare bench --baseline A --iterations 1
    same "$output" Mine
    stderr_has "no summary is written over it"
}

@test "names and subjects stay text, and mention nobody" {
    local text='@ada #12 team/x#3 !4 GH-5 %next ~bug &6 http://a.example/7 <img> [a](b) *c*'
    echo 1000 1200 >bench/cycles
    sed -i "s|TILE_LOOP|/close ${text//&/\\&}|" bench/run
    commit "Name the points" named
    echo 1000 1500 >bench/cycles
    commit "/merge $text www.a.example ada@a.example :bug: std::thread::spawn@plt"
    summary 1 compare bench --baseline named --iterations 1
    same "$(grep -c '@&#8288;ada' <<<"$output")" 3
    echo "${output//'&#8288;'/^}" >../plain
    grep -qF ' www^.a.example ada@^a.example :^bug: std::thread::spawn@plt' ../plain
    expect 1 grep -E '^/|[@#!%~&][0-9anb]{1,4}\b |amp;6|GH-5|://|<img|[^\]\[a|[^\]\*c\*' ../plain
}
