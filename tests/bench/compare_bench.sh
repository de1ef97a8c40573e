#!/usr/bin/env bash
# What a comparison costs beside its benchmark, in a repository of 50,000 files, against git.
set -euo pipefail
# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
unset WORK_ROOT
# Deleting a file can wait for the disk, and this makes 270,000 of them.
trap 'find "$work" -name "module*" -prune -print0 | xargs -0 -n 4 -P 32 rm -rf; rm -rf "$work"' EXIT

# Five folders of 10,000 files of 2 kB, and a branch whose commits each change 32 files of part0.
# A commit's benchmark prints the number in its part0/cost, so a wrong tree gives a wrong answer.
make_repository() {
    git init -q -b main "$work/repo"
    cd "$work/repo"
    awk 'function commit(branch, number) {
            printf "commit refs/heads/%s\ncommitter B <b@example.invalid> %d +0000\n", branch, 1e9 + number
            printf "data 0\n%s", number == 1 ? "from refs/heads/main\n" : ""
            printf "M 100644 inline part0/cost\ndata <<.\nBenchmarkCost 1 %d ns/op\n.\n", 1000 + number
        }
        function file(at, number,    i) {
            printf "M 100644 inline part%d/module%d/unit%d/file%d.c\n", at / 10000, at / 500 % 20, at / 25 % 20, at
            printf "data <<.\n/* %d, %d */\n", at, number
            for (i = 0; i < 50; i++) print lines[int(rand() * 400)]
            print "."
        }
        BEGIN {
            for (i = 0; i < 400; i++) lines[i] = sprintf("int v%d = %d; /* %d */", i, rand() * 1e9, rand() * 1e9)
            commit("main", 0)
            for (i = 1; i < 50000; i++) file(i, 0)
            for (number = 1; number <= 9; number++) {
                commit("topic", number)
                for (i = 0; i < 32; i++) file(1 + int(rand() * 9999), number)
            }
        }' | git -c core.compression=1 fast-import --quiet --depth=0
    git -c checkout.workers=0 checkout -q topic
    git clone -q --bare --shared . "$work/peer"
    git -C "$work/peer" config --unset core.bare
    git -C "$work/peer" config extensions.worktreeConfig true
}

nth() {
    git rev-parse "topic~$((9 - $1))"
}

compare=(sweepdiff compare --run 'cat part0/cost' --paths part0 --json)

# answers NAME BASELINE CURRENT MEASURED
answers() {
    expect "the result of $1" \
        "$(jq -c '[.verdict, .sweeps.measured]' "$work/$1.out") $(sed -n 2p \
            "$(jq -r '.report | sub("md$"; "points.csv")' "$work/$1.out")" | cut -d, -f3,4)" \
        "[\"pass\",$4] $((1000 + $3)),$((1000 + $2))"
}

# plain_git FOLDER COMMIT COMMIT: one after the other, with git's default settings.
plain_git() {
    local commit
    for commit in "$2" "$3"; do
        git -C "$work/peer" worktree add -q --no-checkout --detach "$1/$commit" "$commit"
        git -C "$1/$commit" sparse-checkout set --cone part0
        git -C "$1/$commit" checkout -q --detach "$commit"
    done
}

# tuned_git FOLDER COMMIT COMMIT: both at once, with a sparse index and a worker on every core.
tuned_git() {
    local commit job jobs=()
    for commit in "$2" "$3"; do
        git -C "$work/peer" worktree add -q --no-checkout --detach "$1/$commit" "$commit"
    done
    for commit in "$2" "$3"; do
        git -C "$1/$commit" sparse-checkout set --cone --sparse-index part0 &&
            git -C "$1/$commit" -c checkout.workers=0 checkout -q --detach "$commit" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do wait "$job" || return; done
}

# against_git WHAT NAME BOUND
against_git() {
    local way
    figure "$1" "$(cost "$2")"
    for way in plain tuned; do
        goal "  times as fast as $way git" "$(ratio "$(seconds "$way")" "$(seconds "$2")")" least "$3"
    done
}

new_commits() {
    local round way old new
    "${compare[@]}" --baseline main --current "$(nth 1)" >/dev/null 2>&1
    for round in 1 2 3; do
        old=$(nth $((2 * round))) new=$(nth $((2 * round + 1)))
        git checkout -q --detach "$new"
        # Each starts with nothing of the one before waiting for the disk.
        for way in plain tuned; do
            sync
            sample_time "$way" "${way}_git" "$work/new/$way$round" "$old" "$new"
        done
        sync
        SWEEPDIFF_HOME=$work/new/cold$round sample_time cold "${compare[@]}" --baseline "$old"
        answers cold $((2 * round)) $((2 * round + 1)) 6
        sync
        sample_time warm "${compare[@]}" --baseline "$old"
        answers warm $((2 * round)) $((2 * round + 1)) 6
    done
    for way in plain tuned; do
        diff -r "$work/new/${way}3/$new/part0" "$SWEEPDIFF_HOME/worktrees/sweepdiff-001/tree/part0" ||
            fail "a pooled tree differs from that of $way git"
        figure "two sparse worktrees by $way git" "$(cost "$way")"
    done
    against_git 'two new commits, 10,000 of 50,000 files, pool warm' warm 3
    against_git 'the same, pool cold' cold 1
}

fully_cached() {
    local refs=(--baseline "$(nth 8)" --current "$(nth 9)") name
    "${compare[@]}" >/dev/null 2>&1
    "${compare[@]}" "${refs[@]}" >/dev/null 2>&1
    mv "$SWEEPDIFF_HOME/worktrees" "$work/set-aside"
    for _ in 1 2 3; do
        sample_brief rev-parse git rev-parse HEAD
        sample_brief default "${compare[@]}"
        sample_brief named "${compare[@]}" "${refs[@]}"
    done
    answers default 0 9 0
    answers named 8 9 0
    [[ ! -e $SWEEPDIFF_HOME/worktrees ]] || fail "a cached comparison made a worktree"
    mv "$work/set-aside" "$SWEEPDIFF_HOME/worktrees"
    figure 'git rev-parse' "$(cost rev-parse)"
    for name in default named; do
        figure "fully cached, $name refs" "$(cost "$name")"
        goal '  times one git rev-parse' "$(ratio "$(seconds "$name")" "$(seconds rev-parse)")" most 10
    done
}

# The slope from 2 runs to 102. It includes the fsyncs, but not the shell that is the command.
cost_of_a_run() {
    local name=$1 each
    for _ in 1 2 3; do
        sample_time "$name-few" sweepdiff compare --paths part0 --refresh --iterations 1 "${@:2}"
        sample_time "$name-many" sweepdiff compare --paths part0 --refresh --iterations 51 "${@:2}"
        sample_brief "$name-peer" git rev-parse HEAD
        sample_brief "$name-shell" bash -eo pipefail -c :
    done
    grep -q '102 measured' "$work/$name-many.out" || fail "not 102 runs"
    each=$(awk -v many="$(seconds "$name-many")" -v few="$(seconds "$name-few")" \
        -v shell="$(seconds "$name-shell")" 'BEGIN { print (many - few) / 100 - shell }')
    figure "one more run of a command that is $name" "$(printf '%.1f ms' "$(ratio "$each" 0.001)")"
    goal '  times one git rev-parse' "$(ratio "$each" "$(seconds "$name-peer")")" most 6
}

# Every run of 500 points is read and judged, in a home folder that holds just those.
many_cached_runs() {
    local runs many=(sweepdiff compare --paths part0/cost --json --current "$(nth 8)"
        --run 'seq -f "Benchmark%g 1 100 ns/op" 500')
    for runs in 40 400; do
        SWEEPDIFF_HOME=$work/runs$runs "${many[@]}" --iterations "$runs" >/dev/null 2>&1
    done
    for _ in $(seq 7); do
        for runs in 40 400; do
            SWEEPDIFF_HOME=$work/runs$runs sample "runs$runs" "${many[@]}" --iterations "$runs"
            expect 'points and reused runs' \
                "$(jq -c '[.counts.compared, .sweeps.reused]' "$work/runs$runs.out")" "[500,$((2 * runs))]"
        done
    done
    figure 'a comparison of 80 cached runs of 500 points' "$(cost runs40)"
    figure 'of 800' "$(cost runs400)"
    goal '  times the time' "$(ratio "$(seconds runs400)" "$(seconds runs40)")" most 12
    goal '  times the memory' "$(ratio "$(mebibytes runs400)" "$(mebibytes runs40)")" most 12
}

make_repository
fully_cached
cost_of_a_run read --run 'echo BenchmarkCost 1 1000 ns/op'
cost_of_a_run timed --run : --time --threshold 1000%
many_cached_runs
new_commits
