#!/usr/bin/env bats
# kill -9 at fixed calls, and many invocations at once.
# shellcheck disable=SC2030,SC2031,SC2034,SC2154,SC2317 # faults.bash shares variables and calls back

load ../support/helpers
load ../support/faults

setup() {
    new_faulty_project
}

# Notes how many runs the store held at the kill.
survives() {
    if ((status != 137)); then
        # This case made fewer calls than the one that was counted.
        check_right_verdict
        return
    fi
    local stored=("$SWEEPDIFF_HOME"/store/**/*.run)
    echo ${#stored[@]} >>"$OUT.stages"
    check_report
    check_recovery
}

stages() {
    sort -nu "$OUT.stages" | paste -sd ' '
}

@test "kill -9 at each write and rename of the store or the report loses no run and changes no verdict" {
    quickly each_fault KILL "@($SWEEPDIFF_HOME/store|$OUT/)*" "write rename" forget_runs survives
    ((STRIDE > 1)) || same "$(stages)" "0 1 2 3 4 5 6 7 8"
    expect 0 sweepdiff cache verify
}

@test "kill -9 while the worktrees are made or changed does no harm" {
    export EARLY=0
    EXTRA=(--iterations 1)
    start_afresh() {
        forget_runs
        rm -rf "$SWEEPDIFF_HOME"
    }
    # The pool then holds the other commit, and no free worktree of this one.
    after_the_other() {
        local own=$RIGHT
        start_afresh
        choose $((own + 1))
        attempt sweepdiff
        choose "$own"
        forget_runs
    }
    [[ -n ${ALL_FAULTS:-} ]] || STRIDE=$((STRIDE * 5))
    for prepare in start_afresh after_the_other; do
        quickly each_fault KILL "$SWEEPDIFF_HOME/!(store*)" "create write rename mkdir unlink" \
            $prepare survives
    done
    expect 0 sweepdiff cache verify
}

@test "kill -9 during each run of the benchmark loses only that run" {
    cat >>.sweepdiff.yml <<'END'
  if [[ $(cat "$FINISHED".? | wc -l) == "${KILL_AT:-}" ]]; then kill -KILL "$(<"$FINISHED.pid")"; fi
END
    for at in {1..8}; do
        CASE="killed in run $at"
        choose "$at"
        forget_runs
        # shellcheck disable=SC2016
        KILL_AT=$at attempt bash -c 'echo $$ >"$FINISHED.pid"; exec sweepdiff "$@"' bash
        same "$status" 137
        quickly survives
    done
    same "$(stages)" "0 1 2 3 4 5 6 7"
}

@test "a gc that is killed leaves no record without its runs" {
    plain_pass_only
    for number in 0 1; do
        choose $number
        attempt sweepdiff
    done
    sweepdiff cache gc
    cp -a "$SWEEPDIFF_HOME" ../whole
    kill_each_removal() {
        local at
        for ((at = 1; ; at += 2 * STRIDE)); do
            rm -r "$SWEEPDIFF_HOME" && cp -a ../whole "$SWEEPDIFF_HOME"
            ! FAULT_KIND=KILL FAULT_AT=$at FAULT_CALLS=unlink FAULT_PATHS='*' \
                shimmed cache gc --runs --all &>/dev/null || break
            [[ $(sweepdiff cache verify) == *" 0 damaged." ]] || fail "killed at removal $at"
        done
        ((at > 16))
    }
    quickly kill_each_removal
}

# at_once STATUS:OPTIONS...: starts a comparison with A for each, and collects garbage meanwhile.
at_once() {
    local each pids=() i=0
    for each in "$@"; do
        # shellcheck disable=SC2086 # several options
        sweepdiff compare --baseline A --json ${each#*:} >"$OUT.$i" 2>"$OUT.$i.stderr" 3>&- &
        pids[i++]=$!
    done
    while kill -0 "${pids[@]}" 2>/dev/null; do
        sweepdiff cache gc --reports >/dev/null
        sleep 0.1
    done
    i=0
    for each in "$@"; do
        status=0
        wait "${pids[i]}" || status=$?
        output=$(<"$OUT.$i") stderr=$(<"$OUT.$i.stderr") i=$((i + 1))
        same "$status" "${each%%:*}"
    done

    stored=("$SWEEPDIFF_HOME"/store/**/*.run)
    same ${#stored[@]} "$(cat "$FINISHED".* | wc -l)"
    expect 0 sweepdiff cache verify
    stdout_has " 0 damaged."
    for each in "$@"; do
        # shellcheck disable=SC2086
        expect "${each%%:*}" sweepdiff compare --baseline A --json ${each#*:}
        [[ $each == *--refresh* ]] || stdout_has '"measured": 0'
    done
}

@test "eight of the same comparison may run at once" {
    plain_pass_only
    at_once 1:--current=C{,,,,,,,}
}

@test "eight different comparisons may run at once" {
    echo "C 1700 1700" >cost
    at_once 0:--current=B 1:--current=C "0:--current=C --threshold=60%" "0:--current=B --refresh" \
        "1:--current=C --refresh" "1:--current=C --arch=other --remove-worktrees" 1:--dirty \
        "1:--dirty --iterations=2"
}

@test "two comparisons that share a report folder leave one whole report" {
    plain_pass_only
    choose 1
    attempt sweepdiff
    expect 0 sweepdiff "${ARGUMENTS[@]}" --threshold 60%
    FAULT_KIND=STOP FAULT_AT=1 FAULT_CALLS=rename FAULT_PATHS='*.verdict.json' \
        shimmed "${ARGUMENTS[@]}" &>/dev/null 3>&- &
    until stopped=$(pgrep -P $! -r T); do kill -0 $! && sleep 0.01; done
    sweepdiff "${ARGUMENTS[@]}" --threshold 60% &>/dev/null 3>&- &
    timeout 1 tail -s 0.05 --pid $! -f /dev/null || true
    kill -CONT "$stopped"
    wait
    check_report
    [[ -n $reported ]]
}
