#!/usr/bin/env bats
# sweepdiff history when builds fail for a while, and when the line of commits is not straight.

load ../../support/history

# The build of version NAME fails while $EVENTS.no.NAME exists, and removes $EVENTS.once.NAME by
# failing.
# shellcheck disable=SC2016 # the build expands it
setup() {
    new_project
    sed -i 's#build: #&n=$(cat bench/name); if test -e $EVENTS.no.$n || rm $EVENTS.once.$n; then exit 1; fi; #' \
        .sweepdiff.yml
    commit "Let builds fail"
    git tag -f A
}

# night STATUS OPTION...
night() {
    expect "$1" sweepdiff history bench --range A..main --since-last --iterations 1 "${@:2}"
}

steps() {
    tags_of '.changes[] | .from, .at'
}

@test "a night's baseline that fails once is tried again" {
    version B 1000 1001
    night 0
    version C 2000 1001
    touch "$EVENTS.once.B"
    SWEEPDIFF_HOST=new night 1 --json
    same "$(steps)" "B C"
    json .gaps '[]'
}

@test "a broken baseline gives way to an earlier one, and without any the night comes again" {
    version B 1000 1001
    echo note >NOTES && commit "Change no input" B2
    night 0
    version C 2000 1001
    version D 2000 1002
    touch "$EVENTS".no.{A,B}
    export SWEEPDIFF_HOST=new
    night 2
    stdout_has "$(git rev-parse --short=12 C) was not judged"
    rm "$EVENTS.no.A"
    night 1 --json
    same "$(steps) / $(tags_of '.gaps[].at')" "A C / B B2"
    night 0
}

@test "a range without its baseline says which commit was not judged, and is no first night" {
    version B 2000 1000
    version C 2000 1001
    touch "$EVENTS.no.A"
    expect 0 sweepdiff history bench --range A..C --iterations 1
    stdout_has "$(git rev-parse --short=12 B) had no baseline and was not judged"
    night 2
    stderr_has "--range $(git rev-parse --short=12 B)..main --since-last"
    night 0 --range B..main
    night 0
}

@test "a tip without a result is tried again" {
    version B 1000 1001
    version C 2000 1001
    touch "$EVENTS.no.C"
    night 0
    rm "$EVENTS.no.C"
    night 1 --json
    same "$(steps)" "B C"
}

@test "each typed command has its own nights" {
    version B 1100 1000
    local options=(--range A..main --since-last --iterations 1)
    expect 0 sweepdiff history --run 'echo "x: 1"' --parse '(\w+): (\d+)' "${options[@]}"
    expect 1 sweepdiff history --run 'sed "s/^/x: /" bench/cycles' --parse '(\w+): (\d+)' "${options[@]}"
}

@test "a trailer excuses only its own commit's part of a creep, over several nights too" {
    echo 1040 1000 >bench/cycles
    commit $'Check more\n\nPerf-Accept: bench 50%' B
    night 0
    version C 1070 1000
    night 0 --json
    json '[.creep[] | .kind, .delta_pct]' '["accepted",7]'
    version D 1100 1000
    expect 1 sweepdiff history bench --range A..D --iterations 1 --json
    json '[.creep[] | .kind, .delta_pct]' '["regression",10]'
    expect 0 sweepdiff history bench --range A..D --iterations 1 --accept 'bench 15%'
}

@test "a range from a tag off the branch starts at the merge-base" {
    git checkout -qb release
    version R 900 1000
    git checkout -q main
    version B 1000 1001
    expect 0 sweepdiff history bench --range R..main --iterations 1 --json
    same "$(tags_of '.tests[0].from')" A
    stderr_has "starts from their merge-base"
}

@test "a shallow clone that ends before the last night is refused" {
    night 0
    version B 2000 1000
    version C 2000 1001
    git clone -q --depth 2 "file://$PWD" ../shallow
    cd ../shallow
    night 2 --range HEAD~1..HEAD
    stderr_has "run 'git fetch --deepen=50'"
    git fetch -q --deepen=50
    night 1 --range HEAD~1..HEAD
}

@test "an idle night keeps the last report and names its verdict" {
    version B 2000 1000
    night 1 --out-dir ../out
    cp -r ../out ../kept
    night 0 --out-dir ../out
    stdout_has "the last night's verdict was 'regression'"
    diff -r ../out ../kept
    night 0 --out-dir ../empty --json
    json '.tests[0].last_verdict' regression
    [[ -f ../empty/history_report.md ]]
    night 2 --out-dir ../out --range A..nowhere
    same "$(ls ../out)" ""
}

@test "nights on two branches each go on from their own stop, creep included" {
    version B 1030 1000
    night 0
    git checkout -qb release A
    version R 1000 1001
    night 0 --range A..release
    neither_has force-push
    git checkout -q main
    version C 1060 1000
    night 1 --json
    neither_has force-push
    same "$(tags_of '.creep[] | .from, .at')" "A C"
}

@test "a step is not reported again when a pull merge is fast-forwarded" {
    version B 1300 1000
    night 1
    git checkout -qb topic A
    touch bench/other && commit "Add a file" F
    git merge -q main -m Pull
    git checkout -q main
    git merge -q --ff-only topic
    night 0 --json
    same "$(tags_of '.tests[0].from')" B
    neither_has force-push
    expect 0 sweepdiff history bench --range B..main --iterations 1 --json
    json .changes '[]'
}
