# For projects that define no test.

load "${BASH_SOURCE[0]%/*}/helpers"

new_repository() {
    isolate
    export EVENTS=$BATS_TEST_TMPDIR/events
    : >"$EVENTS"
    git init -q
}

# slow_down FILE: commits the project to main, then a branch on which FILE says 90000 for 1000.
slow_down() {
    commit "Start"
    git checkout -qb slower
    sed -i 's/\b1000\b/90000/' "$1"
    commit "Slow down"
}

# Only the benchmark "slow" is judged, and so only it is confirmed. Fails unless it is a regression
# that took more runs than "idle" got. Each benchmark logs its name once or more in a run.
catches_and_filters() {
    : >"$EVENTS"
    expect 1 sweepdiff compare --no-trace --no-explain --threshold 300% --max-time 10m --max-iterations 4 \
        --ignore 'marker=*idle*' --json "$@"
    stderr_has "no test is defined" "run:   " "deciding "
    neither_has "under its harness's filter"
    same "$(uniq "$EVENTS" | grep -c idle)" "$(grep -c "run [0-9]* of\|trying a run" <<<"${stderr:-}")"
}
