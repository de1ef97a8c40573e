#!/usr/bin/env bats
# sweepdiff history on commits.

load ../../support/history

setup() {
    new_project
}

# walk STATUS OPTION...
walk() {
    expect "$1" sweepdiff history bench "${@:2}"
}

@test "200 commits name exactly the planted steps, and a rerun measures nothing" {
    plant_history
    walk 0 --range A..main --dry-run --json
    json '[.verdict, .sweeps.planned, .tests[0].commits, .tests[0].inputs]' '["dry-run",150,200,26]'
    same "$(events run)" ""

    walk 1 --range A..main --json
    names_the_planted_commits
    # Three pairs between each two inputs, and two more for each of the four steps.
    json .sweeps '{"planned":150,"measured":166,"reused":0}'
    same "$(events run | wc -w)" 166

    walk 1 --range A..main --json
    names_the_planted_commits
    json .sweeps '{"planned":0,"measured":0,"reused":166}'
    same "$(events run)" ""
}

@test "an input that comes back is measured once, with --refresh too" {
    version B 1010 1000
    git revert --no-edit HEAD
    version C 1000 1010
    walk 0 --range A.. --iterations 1
    same "$(events run)" "A B C"
    walk 0 --range A.. --iterations 1 --refresh
    same "$(events run)" "A B C"
}

@test "the reports name the commit, its subject and its worst point" {
    version B 1200 1100
    version C 1200 900
    GITHUB_STEP_SUMMARY=$PWD/../summary walk 1 --range A..C --out-dir ../out
    stdout_has "REGRESSION  bench: 1 regression, 1 improvement in 2 commits"
    same "$(grep -F '+20.00%' <<<"$output" | tr -s ' ')" \
        " +20.00% 1000 cycles 1200 cycles $(git rev-parse --short=12 B) Version B 2 TILE_LOOP L1_TO_L1 tile_cnt=8"
    grep -q '^# REGRESSION: history of bench' ../out/history_report.md
    grep -q '+10.00%.*cnt=16' ../out/history_report.md
    cmp ../summary ../out/history_report.md
    grep -q '<title>REGRESSION: history of bench' ../out/history_report.html
    same "$(jq -c '.changes[0] | [.from, .largest[1].configuration, .largest[1].current]' \
        ../out/history_report.verdict.json)" "[\"$(git rev-parse A)\",{\"tile_cnt\":\"16\"},1100]"

    walk 2 --range A..nowhere --out-dir ../out
    same "$(ls ../out)" ""
}

@test "commits that do not build are a gap, and their neighbours are compared" {
    broken B
    broken C
    version D 1300 1000
    broken E
    walk 1 --range A..E --json
    same "$(tags_of '.gaps[].at')" "B C E"
    same "$(tags_of '.changes[] | .from, .at')" "A D"
    [[ -f $(jq -r '.gaps[0].log' <<<"$output") ]]

    walk 2 --range D..E
    stdout_has "NO VERDICT" "Gaps"
}

@test "creep is a regression of the stretch, not of a commit" {
    version B 1000 1001
    version C 1030 1001
    version D 1060 1001
    version E 1060 1002
    walk 1 --range A..E --json
    json '[.changes, (.creep[] | .kind, .points, .delta_pct)]' '[[],"regression",1,6]'
    same "$(tags_of '.creep[] | .from, .at')" "B D"
    walk 0 --range A..E --min-cycles 100
    walk 0 --range A..E --ignore tile_cnt=8
}

@test "a step is not counted again as creep" {
    version B 1020 1000
    version C 1200 1000
    version D 1220 1000
    walk 1 --range A..D --json
    json '[(.changes | length), .creep]' '[1,[]]'
}

@test "points that appear, vanish or fail are listed, even when no point is left in common" {
    sed -i 's/^echo "16,/echo "32,/' bench/run
    version B 1000 1000
    sed -i 's/TILE_LOOP/KERNEL/' bench/run
    version C 1000 1000
    walk 0 --range A..C --json
    same "$(tags_of '.appeared[].at, .vanished[].at')" "B C B C"
    json '[.appeared[].points, .vanished[0].largest[0].configuration.tile_cnt]' '[1,2,"16"]'
    walk 1 --range A..C --fail-on missing
    walk 2 --range B..C
    stdout_has "no point in common"

    version D nan 1000
    walk 1 --range C..D --json
    same "$(tags_of '.failed[].at')" D
}

# shellcheck disable=SC2016 # the benchmark expands it
@test "a machine that gets quicker between two pairs shows no improvement" {
    sed -i 's|^read .*|&; [[ ! -e $EVENTS.quick ]] \|\| small=$((small / 2))|' bench/run
    version B 1000 1000
    version C 1000 1001
    version D 1000 1002
    walk 0 --range B..C
    touch "$EVENTS.quick"
    walk 0 --range B..D --json
    json '.changes + .creep' '[]'
}

@test "a pair whose units differ is passed with a note, and later steps are still found" {
    local step
    for step in 'B 10 ms' 'C 10 MB' 'D 12 MB'; do
        echo "copy: ${step#* }" >bench/result
        commit "Version $step" "${step%% *}"
    done
    expect 1 sweepdiff history --run 'cat bench/result' --parse '(\w+): (\d+) (\w+)' --range B..D --json
    same "$(tags_of '.changes[].at')" D
    stderr_has "$(git rev-parse --short=12 C) was not judged"
}

@test "a point stays one series when a column is added" {
    version B 1030 1000
    sed -i 's/tile_cnt,marker/mode,&/; s/^echo "\([0-9]\)/echo "fast,\1/' bench/run
    version C 1060 1000
    walk 1 --range A..C --json
    json '[.tests[0].points, .creep[0].delta_pct, .appeared]' '[2,6,[]]'
}

@test "a trailer accepts its own commit's slowdown and no other" {
    echo 1100 1000 >bench/cycles
    commit $'Check more\n\nPerf-Accept: bench 15%' B
    walk 0 --range A..B --json
    json '[.verdict, .changes[].kind]' '["pass","accepted"]'
    version C 1200 1000
    walk 1 --range A..C --json
    json '[.changes[].kind]' '["accepted","regression"]'
    walk 0 --range A..C --accept 'bench 10%'
    stdout_has "2 accepted slowdowns"
}

@test "a path may be absent for a while, but not from every commit" {
    version B 1000 1001
    mkdir extra && touch extra/file
    version C 1000 1002
    walk 0 --range A..C --paths bench,extra --iterations 1
    walk 2 --range A..C --paths bench,extras
    stderr_has "'extras'" "matches nothing"
}

@test "several tests share one report, and one without a verdict leaves the others theirs" {
    printf '  never:\n    run: "false"\n' >>.sweepdiff.yml
    version B 1100 1000
    expect 2 sweepdiff history --all --range A..B --json
    json '[.tests[] | [.test, .verdict]]' '[["bench","regression"],["never","error"]]'
    json '[.changes[].test]' '["bench"]'
}

@test "--since-last goes on where it stopped, and an empty night passes" {
    version B 1100 1000
    walk 2 --since-last
    stderr_has "no night has finished yet" "--range"
    walk 1 --range A..main --since-last
    events run
    walk 0 --range A..main --since-last
    stdout_has "no new commits"
    same "$(events run)" ""

    version C 1100 1001
    version D 1100 1200
    walk 1 --range HEAD~1..main --since-last --json
    same "$(tags_of '.tests[0].from, .changes[].at')" "B D"
}

@test "--since-last survives a force-push, a fresh clone and another host" {
    version B 1000 1001
    version C 1000 1002
    walk 0 --range A..main --since-last
    git reset -q --hard B
    git tag -d C
    version D 1100 1001
    walk 1 --range A..main --since-last --json
    stderr_has "force-push;"
    same "$(tags_of '.tests[0].from, .changes[].at')" "B D"

    git reset -q --hard B
    git tag -d D
    version E 1000 1200
    git clone -q --no-local . ../moved
    cd ../moved
    events run
    SWEEPDIFF_HOST=other walk 1 --since-last --json
    same "$(tags_of '.tests[0].from, .changes[].at')" "B E"
    json '[.changes[0].host, .sweeps.reused]' '["other",0]'
}

@test "--since-last starts from the range again when its memory is of no use" {
    version B 1000 1001
    walk 0 --range A..main --since-last --iterations 1
    git checkout -q --orphan rewritten
    version C 1000 1000
    version D 1100 1000
    walk 1 --range C..HEAD --since-last --iterations 1
    stderr_has "tonight starts from 'C'"

    find "$SWEEPDIFF_HOME/nights" -type f -exec truncate -s -2 {} +
    walk 1 --range C..HEAD --since-last --iterations 1
    stderr_has "is damaged"
    walk 0 --range C..HEAD --since-last --iterations 1
}

@test "--since-last compares across a gap that a night ended in" {
    version B 1000 1001
    broken C
    walk 0 --range A..main --since-last
    stdout_has "the newest has no result"
    walk 2 --range A..main --since-last
    version D 1100 1001
    walk 1 --range A..main --since-last --json
    same "$(tags_of '.changes[] | .from, .at')" "B D"
}

@test "creep adds up from night to night, and is reported once" {
    version B 1020 1000
    walk 0 --range A..main --since-last
    echo note >NOTES && commit "Change no input"
    walk 0 --since-last
    version C 1040 1000
    walk 0 --since-last
    version D 1060 1000
    walk 1 --since-last --json
    same "$(tags_of '.creep[] | .from, .at')" "A D"
    version E 1070 1000
    walk 0 --since-last
}

@test "a bad range or a misplaced flag is refused" {
    version B 1000 1001
    local range
    for range in B A...B ..B A..B..B; do
        walk 2 --range "$range"
        stderr_has "not of the form A..B"
    done
    walk 2 --range B..A
    stderr_has "its end is older than its start"
    walk 2 --range B..B
    walk 2
    stderr_has "needs --range"
    walk 2 --range A..B --partition fast
    stderr_has "need --executor slurm"
    walk 2 --range A..B --executor pbs
    walk 2 --range A..B --executor slurm --max-jobs 0
    same "$(events run)" ""
}
