#!/usr/bin/env bats
# compare --bisect-run under the real git bisect.

load ../../support/project

setup() {
    new_project
}

@test "git bisect run finds the culprit, skipping commits that do not run" {
    for name in B C D; do version $name 1000 1000; done
    chmod -x bench/run
    version E 1000 1000
    chmod +x bench/run
    version F 1000 1000
    for name in G H I; do version $name 1000 1300; done
    git bisect start I A
    git checkout -q E
    git bisect run sweepdiff compare bench --baseline A --bisect-run
    same "$(git rev-parse refs/bisect/bad)" "$(git rev-parse G)"
    git bisect log | grep -q "skip.*Version E"
}

@test "only the current commit's own fault is a skip, and no error reads as bad" {
    version B 1000 1000
    between 0 A A --bisect-run
    between 125 A B --bisect-run --build 'grep A bench/name'
    between 128 A B --bisect-run --build 'grep B bench/name'
    between 128 A B --bisect-run --no-such-flag
    between 128 nowhere B --bisect-run
    expect 128 sweepdiff compare bench --bisect-run
}

@test "a commit that lacks the test is skipped" {
    sweepdiff init
    commit "Add sweeps" with
    expect 125 sweepdiff compare perf_matmul --baseline with --current A --bisect-run
    expect 128 sweepdiff compare perf_matmul --baseline A --current with --bisect-run
}
