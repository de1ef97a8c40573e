#!/usr/bin/env bats
# The first minutes of a new user: demo, init, list and help.

load ../../support/helpers
load ../../support/compiler

setup() {
    isolate
    share_builds
}

@test "the demo catches its slowdown, and its repository can be played with" {
    git config --global commit.gpgSign true
    # As under a hook of another repository.
    git init -q
    GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index expect 0 sweepdiff demo
    neither_has SWEEPDIFF_HOME
    stdout_has "REGRESSION  perf_eltwise_binary on wormhole (model)" "The slowdown was caught"
    git config --global --unset commit.gpgSign
    cd "$(sed -n 's/^  cd //p' <<<"$output")"
    same "$(git status --porcelain)" ""

    sed -i '1i /* A comment that moves every line. */' sweeps/kernels/*.h sweeps/perf_eltwise_binary/*.c
    commit "Explain the kernels"
    expect 0 sweepdiff compare perf_eltwise_binary --baseline HEAD~1 --threshold 0% --json
    json '[.counts.regressions, .counts.improvements, .sweeps.measured]' '[0,0,3]'
}

@test "init writes working sweeps and never replaces a file" {
    git init -q
    mkdir -p sweeps/perf_matmul below
    echo mine >sweeps/perf_matmul/kernel.c
    expect 0 env -C below sweepdiff init
    stdout_has "wrote  .sweepdiff.yml" "kept   sweeps/perf_matmul/kernel.c"
    same "$(cat sweeps/perf_matmul/kernel.c)" mine
    cmp sweeps/perf_matmul/sweep.yml "$SOURCE_DIR/sweeps/perf_matmul/sweep.yml"
    before=$(fingerprint .)
    expect 0 sweepdiff init --json
    json .written '[]'
    same "$(fingerprint .)" "$before"
}

@test "list shows sweeps and configured tests, and which are not committed" {
    git init -q
    expect 0 sweepdiff list
    stdout_has "No tests yet"
    same "$(sweepdiff list --names)" ""
    sweepdiff init
    sed -i '/^#  /s/^#//' .sweepdiff.yml
    expect 0 sweepdiff list
    stdout_has "bench/sort --benchmark_format=json" "perf_matmul" "variants)" "not committed yet"
    commit "Add sweeps"
    expect 0 sweepdiff list --json
    json '.tests[].name' "$(sweepdiff list --names)"
    json '[.tests[] | select(.name == "sort" or .name == "perf_matmul") | [.driver, .committed]]' \
        '[["command",true],["model",true]]'
}

@test "a test that one commit lacks is an error by name, and left out of --all" {
    git init -q
    commit "Start" empty
    sweepdiff init
    expect 2 sweepdiff compare perf_matmul --baseline empty
    stderr_has "in your working tree, but in neither of the commits"
    mv sweeps/perf_matmul ..
    commit "Add sweeps" some
    mv ../perf_matmul sweeps
    commit "Add matmul"
    expect 2 sweepdiff compare sweeps/perf_matmul/ --baseline some
    stderr_has "'perf_matmul' does not exist at $(git rev-parse --short=12 some)"
    expect 0 sweepdiff compare --all --baseline some
    stderr_has "'perf_matmul' is left out"
}

@test "every command has help" {
    for command in $(commands); do
        expect 0 sweepdiff "$command" --help
        stdout_has "usage: sweepdiff $command" "--json"
    done
    [[ $(commands) == compare*list* ]]
}

@test "help and the version answer to their usual spellings, and a late command is pointed out" {
    for word in --version version -V; do
        expect 0 sweepdiff "$word"
        [[ $output =~ ^sweepdiff\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
    done
    expect 0 sweepdiff help help
    stdout_has "New here?"
    git init -q
    commit "One" && commit "Two"
    expect 2 sweepdiff --baseline HEAD~1 list
    stderr_has "the command goes before its options"
}
