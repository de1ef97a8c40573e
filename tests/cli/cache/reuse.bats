#!/usr/bin/env bats
# What is measured again and what is not, and what survives an interruption.

load ../support/project

setup() {
    new_project
    version B 1000 1010
}

stored_runs() {
    find "$SWEEPDIFF_HOME/store" -name '*.run' | sort
}

@test "A against B, then B against C, runs only C under the plain rule" {
    version C 800 1020
    between 0 A B
    : >"$EVENTS"
    between 0 B C --iterations 3
    same "$(events build)" "C"
    same "$(events run)" "C C C"
    stdout_has "not interleaved" "3 measured, 3 reused"
    stderr_has "if the machine has become faster"
}

@test "five iterations after three run two more a side" {
    between 0 A B --iterations 3
    : >"$EVENTS"
    between 0 A B --iterations 5 --json
    same "$(events run)" "A B A B"
    json '[.sweeps.measured, .sweeps.reused, .interleaved]' '[4,6,true]'
}

@test "a repeated comparison runs nothing and makes no worktree" {
    version C 1000 1500
    between 1 A C
    rm -rf "$SWEEPDIFF_HOME/worktrees"
    : >"$EVENTS"
    between 1 A C --json
    json '[.sweeps.measured, .sweeps.reused]' '[0,10]'
    same "$(cat "$EVENTS")" ""
    [ ! -e "$SWEEPDIFF_HOME/worktrees" ]
}

@test "commits with equal inputs share their runs" {
    between 0 A B
    echo words >README
    commit "Write about it" C
    between 0 A C --threshold 4% --json
    json .sweeps.measured 0
}

@test "a finished comparison is replayed, whatever runs came since" {
    # shellcheck disable=SC2016 # for the benchmark to expand
    echo 'echo "32,TILE_LOOP,${EXTRA:-1000}"' >>bench/run
    version C 1000 1000
    version D 1000 1000
    between 0 C D
    EXTRA=2000 between 0 A D --refresh
    between 0 C D --json
    json '[.sweeps.measured, .counts.regressions]' '[0,0]'
    stderr_has "refreshed since"
}

@test "--refresh measures again and deletes nothing" {
    between 0 A B
    before=$(stored_runs)
    between 0 A B --refresh --json
    json '[.sweeps.measured, .sweeps.reused]' '[6,0]'
    same "$(stored_runs | grep -cFx "$before")" 6
    between 0 A B --iterations 4 --json
    json .sweeps.measured 2
}

@test "another host's runs are not used, and the output says what differed" {
    SWEEPDIFF_HOST=first between 0 A B
    SWEEPDIFF_HOST=second between 0 A B --json
    json .sweeps.measured 6
    stderr_has "from another host, 'first', were passed over" "only its name differs"
    SWEEPDIFF_HOST=first between 0 A B --json
    json .sweeps.measured 0
}

@test "the same name on other hardware is another host" {
    (($(nproc) > 1)) || skip "needs two cores"
    between 0 A B
    core=$(taskset -cp $$ | grep -o '[0-9]*$')
    expect 0 taskset -c "$core" sweepdiff compare bench --baseline A --current B --json
    json .sweeps.measured 6
    stderr_has "its hardware differs" "1 core,"
}

@test "ALLOW_CROSS_HOST shows another host's runs, but gives no verdict" {
    SWEEPDIFF_HOST=first between 0 A B
    : >"$EVENTS"
    ALLOW_CROSS_HOST=1 between 2 A B
    stdout_has "NOT VALID" "another host"
    same "$(cat "$EVENTS")" ""
}

@test "whatever can change a number gets runs of its own" {
    printf '    env: [FLAGS]\n    fingerprint: cat ../compiler\n    overlay: [corpus]\n' >>.sweepdiff.yml
    echo 1 | tee ../compiler >corpus
    measures() {
        between 0 A B --iterations 1 --json "${@:2}"
        json .sweeps.measured "$1"
    }
    measures 2
    OTHER=x measures 0 --threshold 9% --timeout 1h
    FLAGS=-O3 measures 2
    CFLAGS=-O3 measures 2
    measures 2 --speed-of-light
    measures 2 --arch other
    measures 2 --warmup 1
    measures 2 --build true
    measures 2 -- --quick
    echo 2 >../compiler
    measures 2
    echo 2 >corpus
    measures 2
}

@test "old runs are not reused by a new comparison, but a finished one is replayed" {
    between 0 A B
    between 0 A B --max-age 1ms --json
    json .sweeps.measured 0
    between 0 A B --max-age 1ms --threshold 4% --json
    json .sweeps.measured 6
}

@test "a damaged run is set aside and measured again" {
    between 0 A B --iterations 3
    damaged=$(stored_runs | head -n 1)
    sed -i 's/TILE_LOOP/TILE_POOL/' "$damaged"
    between 0 A B --iterations 3 --json
    json '[.sweeps.measured, .counts.improvements, .counts.regressions]' '[1,0,0]'
    stderr_has "damaged" "$damaged.aside"
    grep -q TILE_POOL "$damaged.aside"
}

# Starts a comparison whose fourth run hangs, and sends it a signal once it does.
interrupt_with() {
    cat >.sweepdiff.yml <<'EOF'
no_trace: true
tests:
  bench:
    run: |
      if [ -n "${HANG:-}" ] && [ "$(wc -l <"$EVENTS")" = 3 ]; then
        sleep 600 & echo $! >"$HANG.new"; mv "$HANG.new" "$HANG"; wait
      fi
      bench/run
EOF
    HANG=$PWD/../sleeper env --default-signal=INT \
        sweepdiff compare bench --baseline A --current B 2>../stderr 3>&- &
    until [ -e ../sleeper ]; do sleep 0.02; done
    kill "-$1" $!
    status=0
    wait $! || status=$?
    wait_until_gone "$(cat ../sleeper)"
}

@test "after Ctrl-C the same command resumes from the finished runs" {
    interrupt_with INT
    same "$status" 130
    grep -q "run the same command to resume" ../stderr
    same "$(events run)" "A B B"
    between 0 A B
    same "$(events run)" "A A B"
}

@test "after kill -9 the run's children die too, and the same command resumes" {
    interrupt_with KILL
    same "$(events run)" "A B B"
    between 0 A B
    same "$(events run)" "A A B"
}

@test "invocations at once never time two runs together" {
    cat >.sweepdiff.yml <<'EOF'
run: |
  mkdir "$EVENTS.busy"; sleep 0.02; bench/run; rmdir "$EVENTS.busy"
EOF
    pids=()
    for threshold in 5 6 7; do
        sweepdiff compare --baseline A --current B --threshold "$threshold%" 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
}
