#!/usr/bin/env bats
# sweepdiff history on an archive of nights.

load ../../support/history

setup() {
    isolate
}

@test "the TigerBeetle series has steps at 15 and 71" {
    need_shared_data
    tail -n +2 "$SHARED_DATA/history/tigerbeetle.csv" | cut -d, -f2 | tr -d '\r' | nights archive
    expect 1 sweepdiff history --results archive --json
    json '[.changes[] | [.at, .kind]]' '[["015.csv","improvement"],["071.csv","regression"]]'
    json '.creep + .suspected' '[]'
}

@test "points that step in one night are one change, and a spike is none" {
    repeat 5 "100 200 300" 1 "100 200 900" 14 "100 200 300" 20 "110 250 300" | nights archive
    expect 1 sweepdiff history --results archive --json
    json '[.changes[] | [.at, .kind, .points, .delta_pct]]' '[["020.csv","regression",2,25]]'
    json .report null
    expect 1 sweepdiff history --results archive --threshold 15% --out-dir archive --json
    json '.changes[0].points' 1
    expect 0 sweepdiff history --results archive --ignore 'p[12]'
    neither_has history_report
}

@test "a step in the newest nights is suspected until enough nights confirm it" {
    repeat 40 100 2 130 | nights archive
    expect 0 sweepdiff history --results archive --json
    json '[.changes, (.suspected[] | .at, .kind, .delta_pct)]' '[[],"040.csv","regression",30]'
    expect 1 sweepdiff history --results archive --fail-on noisy
    stdout_has "Suspected"
    repeat 40 100 3 130 | nights archive
    expect 1 sweepdiff history --results archive --json
    json '[.changes[].at, .suspected]' '["040.csv",[]]'
}

@test "a slow rise is creep" {
    seq 1000 1 1099 | nights archive
    expect 1 sweepdiff history --results archive --json
    json '[.changes, (.creep[] | .from, .at, .kind)]' '[[],"000.csv","099.csv","regression"]'
}

@test "a point that only misses some nights has neither vanished nor appeared" {
    repeat 5 "1 2 - 4 5" 2 "1 - - 4 5" 9 "1 2 3 - 5" 1 "1 2 3 - nan" | nights archive
    expect 1 sweepdiff history --results archive --json
    json '[.appeared[], .vanished[], .failed[] | [.at, .largest[].marker]]' \
        '[["007.csv","p3"],["007.csv","p4"],["016.csv","p5"]]'
}

@test "a damaged night is a gap, and stray files are named and left out" {
    repeat 20 100 20 120 | nights archive
    : >archive/005.csv
    printf 'marker,mean(L1_TO_L1)\np1' >archive/020.csv
    cp archive/000.csv archive/README.md
    echo hello >archive/notes.txt
    touch archive/.lock
    ln -s 000.csv archive/latest.csv
    expect 1 sweepdiff history --results archive --json
    json '[.gaps[].at, (.changes[] | .from, .at), .suspected]' \
        '["005.csv","020.csv","019.csv","021.csv",[]]'
    stderr_has "not a night of results: README.md, latest.csv, notes.txt"
}

@test "a night may be a folder in any format, numbers order by value, and a rate falls when worse" {
    local night
    for night in {1..20}; do
        mkdir -p "archive/night$night"
        echo "BenchmarkCopy-8 1000 50 ns/op $((night < 11 ? 900 : 600)) MB/s" \
            >"archive/night$night/go.txt"
    done
    expect 1 sweepdiff history --results archive --json
    json '[.changes[] | [.at, .kind, .delta_pct]]' '[["night11","regression",-33.33]]'
}

@test "an archive that cannot be judged is refused" {
    mkdir archive
    expect 2 sweepdiff history --results archive
    stderr_has "needs at least two nights"
    expect 2 sweepdiff history --results absent
    printf '1 -\n- 2\n' | nights archive
    expect 2 sweepdiff history --results archive
    stderr_has "no point in common"
    expect 2 sweepdiff history --results archive/000.csv
    stderr_has "it is a file"
    expect 2 sweepdiff history --results archive --iterations 3
    stderr_has "takes no --iterations"
    expect 2 sweepdiff history --results archive --range A..B
}

@test "an archive of the model's reports says whose cycles they are" {
    mkdir modelled
    for night in 1 2 3; do
        printf 'marker,mean(L1_TO_L1),WORK(L1_TO_L1)\nINIT,100,42\n' >modelled/$night.csv
    done
    expect 0 sweepdiff history --results modelled
    stdout_has "not a card's cycles"
    sed -i 's/,[^,]*$//' modelled/*
    expect 0 sweepdiff history --results modelled
    neither_has "not a card's cycles"
}

@test "reports wait for another invocation that is writing to their folder" {
    repeat 3 100 | nights archive
    mkdir out
    # shellcheck disable=SC2016 # for that shell
    flock -o out sh -c 'sweepdiff history --results archive --out-dir out >/dev/null 2>&1 3>&- &
        echo $! >pid; sleep 0.5; ls out >meanwhile'
    wait_until_gone "$(cat pid)"
    same "$(cat meanwhile)" ''
    same "$(jq -r .verdict out/history_report.verdict.json)" pass
}
