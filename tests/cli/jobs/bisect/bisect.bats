#!/usr/bin/env bats
# Finding the commits that made a test slower.
# shellcheck disable=SC2016 # the scripts are for the benchmark's shell

load ../../support/scripted

setup() {
    new_scripted_project
    sed -i 's,build: ,build: test ! -e bench/broken; ,' .sweepdiff.yml
    git update-index --assume-unchanged .sweepdiff.yml
}

# versions PREFIX COSTS...: a commit for each, tagged PREFIX1, PREFIX2, ... "1200" is the small
# point's cost, "1200/1300" that of both, and "x" does not build.
versions() {
    local costs count=0
    for costs in "${@:2}"; do
        [[ ! -e bench/broken ]] || rm bench/broken
        [[ $costs != x ]] || { touch bench/broken && costs=1; }
        [[ $costs == */* ]] || costs+=/1000
        version "$1$((++count))" "${costs%/*}" "${costs#*/}"
    done
}

bisect() {
    expect "$1" sweepdiff bisect bench --good A --json "${@:2}"
}

# A jq string for the commit that a ref names.
id() {
    echo "\"$(git rev-parse "$1")\""
}

# culprits REF...: they, and no others, are named.
culprits() {
    json '[.culprits[].commit] | join(" ")' "$(git rev-parse "$@" | paste -sd ' ')"
}

merge_branch() {
    git merge -q --no-ff -X theirs -m "Merge $1" "$1"
}

@test "no regression gives no culprit, after measuring the ends alone" {
    versions c 1000 1500 1040
    bisect 0
    json '[.verdict, .culprits, .sweeps.measured]' '["pass",[],6]'
    expect 0 sweepdiff bisect bench --good A
    stdout_has 'NO CULPRIT' 'no regression between the ends'
}

@test "the culprit may be the first commit, or the last" {
    versions c 1200 1200 1200 1200 1500
    bisect 1 --bad c4
    culprits c1
    expect 1 sweepdiff bisect bench --good c1 --json
    culprits c5
    expect 1 sweepdiff bisect bench --good c4 --json
    culprits c5
}

@test "a culprit is reported with its author, subject, step and files" {
    versions c 1000 1000 1000
    echo note >README
    GIT_AUTHOR_NAME='Test Author' version slow 1200 1100
    versions d 1200/1100 1200/1100 1200/1100 1200/1100
    expect 1 sweepdiff bisect bench --good A --out-dir out
    stdout_has CULPRIT "$(git rev-parse --short=12 slow) Version slow" 'Test Author' 'of 5 commits' \
        'up to +20.00% on 2 points' bench/cycles "its parent $(git rev-parse --short=12 c3)"
    neither_has README
    grep -q '^## .* Version slow$' out/bisect_report.md
    grep -q 'Version slow' out/bisect_report.html
    output=$(<out/bisect_report.json)
    json '.culprits[0] | [.candidates, .points, .delta_pct, .files]' \
        "[[$(id slow)],2,20,[\"bench/cycles\",\"bench/name\"]]"
}

@test "every culprit is found, on one point or on different ones" {
    versions c 1000 1100 1100 1100/1300 1100/1300 1100/1300 1320/1300 1320/1300
    bisect 1
    culprits c2 c4 c7
    json '[.culprits[] | [.delta_pct, .points, .worst_points[0].configuration.tile_cnt]]' \
        '[[10,1,"8"],[30,1,"16"],[20,1,"8"]]'
}

@test "a commit that does not build is stepped over, and tried once" {
    versions c 1000 1000 1000 x 1000 1000 1200 1200
    bisect 1
    culprits c7
    json '[.skipped[] | [.commit, .reason]]' "[[$(id c4),\"it does not build\"]]"
    same "$(grep -c "building $(git rev-parse --short=12 c4)" <<<"${stderr:-}")" 1
}

@test "neighbours that do not build leave a list of candidates" {
    versions c 1000 x
    echo note >README && commit "Change no input"
    versions d x 1200 1200
    bisect 1
    json '.culprits | map([.commit, .candidates])' "[[$(id d2),[$(id c2),$(id d1),$(id d2)]]]"
    expect 1 sweepdiff bisect bench --good A
    stdout_has 'One of 3 commits' 'Version c2 (Test)' 'Stepped over'
}

@test "a commit whose benchmark fails, is absent or lacks the point is stepped over" {
    versions c 1000 1000
    git mv bench elsewhere && commit "Move the benchmark away" away
    git mv elsewhere bench
    versions d 1000 1200/1300 1200/1300
    script '[[ $name != c2 ]] || exit 3' '[[ $name != d1 ]] || small='
    sed -i '/build:/d' .sweepdiff.yml
    bisect 1
    json '.culprits | map([(.candidates | length), .delta_pct])' '[[4,20],[1,30]]'
    json '[.skipped[].commit]' "[$(id c2),$(id away),$(id d1)]"
    json '.skipped[0].reason | contains("status 3")' true
}

@test "the search descends into a merged branch" {
    git checkout -qb topic
    versions t 1000 1000 1200 1200
    git checkout -q main
    versions c 1000 1000
    merge_branch topic
    git tag merge
    versions d 1200
    bisect 1
    culprits t3
    json '.culprits[0] | [.merged_by, .parent]' "[$(id merge),$(id t2)]"
}

@test "the search descends into a merge whose first parent does not build" {
    git checkout -qb topic
    version t1 1000 1000
    version t2 1300 1000
    git checkout -q main
    echo 'exit 1' >>bench/run
    version broken 1000 1000
    git merge -q --no-ff --no-commit -X theirs topic
    git checkout -q A -- bench/run
    version merge 1300 1000
    expect 1 sweepdiff bisect bench --good A --json
    culprits t2
}

@test "a merge is a culprit too for what it adds to its branch" {
    git checkout -qb topic
    versions t 1000 1200
    git checkout -q main
    versions c 1000
    git merge -q --no-ff --no-commit -X theirs topic
    version merge 1500 1100
    bisect 1
    culprits t2 merge
    json '[.culprits[].points]' '[1,2]'
}

@test "a culprit that a branch took in from the trunk does not clear the merge" {
    git branch topic
    versions c 1200
    git checkout -q topic
    versions t 1000
    merge_branch main
    git checkout -q main
    git merge -q --no-ff --no-commit topic
    version merge 1440 1000
    bisect 1
    culprits c1 merge
}

@test "a good commit off the branch gives way to the merge-base, and one merged back does not" {
    versions c 1000
    git checkout -qb release
    versions v 1000
    git checkout -q main
    versions d 1000 1200
    expect 1 sweepdiff bisect bench --good v1 --json
    culprits d2
    json .good.commit "$(git rev-parse c1)"
    stderr_has 'v1 is not an ancestor of HEAD, so the search starts from their merge-base'

    git merge -q -s ours -m "Merge the release" release
    versions e 1200 1500
    expect 1 sweepdiff bisect bench --good v1 --json
    culprits d2 e2
    json .good.commit "$(git rev-parse v1)"
}

@test "no commit is built or run whose inputs equal those of another" {
    versions c 1000
    for note in 1 2 3; do echo $note >README && commit "Note $note"; done
    git checkout -q A -- bench && commit "Go back"
    versions d 1200
    echo 4 >README && commit "Note 4"
    bisect 1
    culprits d1
    json '.commits | [.in_range, .changing_inputs, .measured]' '[7,3,3]'
    same "$(grep -o 'building [0-9a-f]*' <<<"${stderr:-}" | sort -u | wc -l)" 3
    expect 0 sweepdiff bisect bench --good d1 --json
    json '[.inputs_identical, .sweeps.measured]' '[true,0]'
}

@test "a gradual creep is called one, and blames no commit" {
    versions c 1020 1040 1060 1080 1100 1120
    bisect 0
    json '[.verdict, .culprits, (.creeps | map([.from, .to, .delta_pct]))]' \
        "[\"creep\",[],[[$(id A),$(id c6),12]]]"
    expect 0 sweepdiff bisect bench --good A
    stdout_has CREEP gradual
}

@test "a step that its neighbour partly takes back is a culprit, not a creep" {
    versions c 1060 1020 1020 1060
    bisect 1
    culprits c1
    bisect 0 --iterations 1
    json '[.verdict, (.notes | any(contains("a step can hide")))]' '["creep",true]'
}

@test "a slowdown that was taken back is a note, and the one that stayed is the culprit" {
    versions c 1000 1500 1500 1500 1000 1000 1200 1200
    bisect 1
    culprits c7
    stderr_has '(Version c2) made 1 point worse, but only for a while'
}

@test "an interrupted search repeats no finished run, and a finished one measures nothing" {
    versions c 1000 1000 1000 1000 1200 1200 1200 1200
    SWEEPDIFF_HOME=$BATS_TEST_TMPDIR/other bisect 1
    local whole stop
    whole=$(events run)
    : >"$RUNS"
    for stop in 7 12 18; do
        script "[[ \$n != $stop ]] || interrupt"
        until_interrupted bisect bench --good A
    done
    script :
    bisect 1
    culprits c5
    same "$(events run)" "$whole"
    bisect 1
    json .sweeps "{\"measured\":0,\"reused\":$(wc -w <<<"$whole")}"
    bisect 1 --refresh
    same "$(events run)" "$whole"
}

@test "a machine that changes speed during the search moves no blame" {
    versions c 1000 1000 1100 1100 1100 1100
    script '((n < 6)) || small=$((small * 92 / 100))'
    bisect 1
    culprits c3
    json '.culprits[0].delta_pct' 10
}

@test "a rate that falls is a slowdown, and a column added on the way loses no point" {
    versions c 1000 1000 800 800
    script 'if [[ $name == c[34] ]]; then printf "name,mode,ops\nsort,fast,$small\n"' \
        'else printf "name,ops\nsort,$small\n"; fi' exit
    bisect 1 --metric ops:higher
    culprits c3
    json '.culprits[0].worst_points[0] | [.baseline, .current, .delta_pct]' '[1000,800,-20]'
}

@test "a model sweep is bisected past a commit without it" {
    mkdir sweeps
    cp -R "$SOURCE_DIR"/sweeps/{kernels,perf_eltwise_binary} sweeps
    commit "Add a sweep" good
    git rm -q sweeps/perf_eltwise_binary/sweep.yml && commit "Drop it"
    git checkout -q good -- sweeps && echo >>sweeps/perf_eltwise_binary/sweep.yml && commit "Restore it"
    git apply "$SOURCE_DIR/sweeps/demo.patch" && commit "Slow down" slow
    expect 1 sweepdiff bisect perf_eltwise_binary --good good --run-types UNPACK_ISOLATE --json
    culprits slow
    json '[.skipped[0].reason, .sweeps.measured]' '["it does not have the test",9]'
    grep -q 'in model cycles' "$(jq -r .report <<<"$output")"
}

@test "a dry run shows the range and measures nothing" {
    versions c 1000 1200
    expect 0 sweepdiff bisect bench --good A --dry-run
    stdout_has '2 commits, with 2 changes' '6 to measure'
    bisect 0 --dry-run
    json '[.verdict, .sweeps.planned]' '["dry-run",6]'
    same "$(<"$EVENTS")" ""
    bisect 0 --dry-run --overlay bench/cycles
    stderr_has 'the overlay hides a change'
}

@test "ends that cannot be searched are errors, and leave no older report" {
    versions c 1200 nan x
    bisect 1 --bad c1 --out-dir out
    expect 2 sweepdiff bisect bench
    stderr_has --good
    expect 2 sweepdiff bisect bench --good HEAD --out-dir out
    stderr_has 'are the same'
    same "$(ls out)" ""
    expect 2 sweepdiff bisect bench --good c1 --bad A
    stderr_has 'swap --good and --bad'
    bisect 2
    stderr_has "the build of 'bench' failed"
    bisect 2 --bad c2
    stderr_has '1 point newly failed' --bisect-run
}

@test "ends that are undecided are never called no regression" {
    versions c 1000 1000
    script 'small=$((small + k * k * 70 % 300 + ${#name} * (k % 2) * 90 - 100))'
    expect 0 sweepdiff bisect bench --good A --max-time 0.001s
    stdout_has UNDECIDED 'is not ruled out' interval
    neither_has 'no regression'
    bisect 1 --max-time 0.001s --fail-on undecided
    json '[.conclusive, .counts.undecided, .culprits, .sweeps.reused]' '[false,1,[],6]'
}

@test "a step that cannot be decided is named as not ruled out, and a culprit has an interval" {
    versions c 1000 1150
    script 'small=$((small + k % 3 * 4))'
    bisect 1
    json '[.conclusive, (.culprits[0].worst_points[0] | .low_pct > 10 and .low_pct < .high_pct)]' '[true,true]'
    script '[[ $name != c1 ]] || small=$((k % 2 ? 1000 : 1150))'
    bisect 0 --refresh --max-iterations 6
    json "[.conclusive, .counts.undecided, any(.undecided[]; .to == $(id c1) or .to == $(id c2))]" '[false,1,true]'
    expect 1 sweepdiff bisect bench --good A --max-iterations 6 --fail-on undecided
    stdout_has UNDECIDED 'Not ruled out'
}
