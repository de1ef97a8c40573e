#!/usr/bin/env bats
# kill -9 at any moment, and many invocations at once.
# shellcheck disable=SC2030,SC2031,SC2034,SC2154,SC2317 # faults.bash shares variables and calls back

load ../support/helpers
load ../support/faults

setup() {
    new_faulty_project
}

# kill_within SPAN COMMAND...: kills it at a random moment of that many microseconds.
kill_within() {
    local delay=$(($1 * RANDOM / 32768)) seconds pid
    printf -v seconds %d.%06d $((delay / 1000000)) $((delay % 1000000))
    CASE="killed after $seconds s"
    "${@:2}" &
    pid=$!
    read -r -t "$seconds" -u "$SILENT" || true
    kill -KILL $pid 2>/dev/null || true
    wait $pid 2>/dev/null
}

# The moments are seeded, as shares of a span that follows how long a comparison takes just now.
# Which stage a kill hits still depends on the load, so it goes on until it has seen four.
kill_often() {
    local span=50000 killed=0 tries=0 stored
    local -A stages=()
    mkfifo ../silent
    exec {SILENT}<>../silent
    RANDOM=1
    while ((killed < $1 || (${#stages[@]} < 4 && killed < $1 + 200))); do
        # Most are short, so that many kills come during a checkout.
        export EARLY=$((tries / 2 % 4 ? 0 : 2))
        ((EARLY)) && EXTRA=() || EXTRA=(--iterations 1)
        choose $((tries++))
        forget_runs
        ((tries % 10)) || rm -rf "$SWEEPDIFF_HOME"
        attempt kill_within $((span * (2 + EARLY) / 2)) sweepdiff
        if ((status != 137)); then
            check_right_verdict
            span=$((span * 3 / 4))
            continue
        fi
        killed=$((killed + 1))
        span=$((span * (tries < 20 ? 120 : 102) / 100))
        stored=("$SWEEPDIFF_HOME"/store/**/*.run)
        stages[${#stored[@]}]=1
        check_report
        check_recovery
    done
    ((${#stages[@]} >= 4)) || fail "the kills came only at these counts of runs: ${!stages[*]}"
}

@test "kill -9 at 200 random moments loses no finished run and changes no verdict" {
    quickly kill_often $((200 / STRIDE))
    expect 0 sweepdiff cache verify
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
