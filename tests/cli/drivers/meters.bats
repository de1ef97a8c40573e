#!/usr/bin/env bats
# The meters cpu and instructions, on real programs and harnesses.
# shellcheck disable=SC2016 # the benchmarks' shells expand their own commands

load ../support/helpers

FIXTURES=$SOURCE_DIR/tests/cli/fixtures/harnesses

setup_file() {
    export PROGRAMS=$BATS_FILE_TMPDIR
    cc -O2 "$FIXTURES/plain.c" -o "$PROGRAMS/plain"
    cc -O1 -pthread "$FIXTURES/habits.c" -o "$PROGRAMS/habits"
    c++ -O1 "$FIXTURES/google.cc" -lbenchmark -o "$PROGRAMS/google"
}

setup() {
    isolate
    git init -q
    PATH=$PROGRAMS:$PATH
    rounds A 1000
}

# rounds TAG NUMBER
rounds() {
    echo "$2" >rounds
    commit "Version $1" "$1"
}

# meter STATUS METER COMMAND [OPTION...]: compares A with B.
meter() {
    expect "$1" sweepdiff compare --baseline A --current B --meter "$2" --run "$3" --timeout 2m "${@:4}"
}

need_counting() {
    [[ -d $BUILD_DIR/icount ]] || skip "sweepdiff-icount was not built"
}

# The points of the last report, whatever their status, as "metric:status".
statuses() {
    json '[.points[], .unchanged[] | "\(.run_type):\(.status)"] | sort | join(" ")' "$1"
}

# within METRIC LOW HIGH: holds its change in percent between the two.
within() {
    json "[.points[], .unchanged[] | select(.run_type == \"$1\") | .delta_pct >= $2 and .delta_pct <= $3]" '[true]'
}

@test "a meter must exist, and needs a command" {
    rounds B 1001
    meter 2 cpu,instrs plain --time
    stderr_has "there is no meter 'instrs'" "instructions, time, cpu"
    sweepdiff init >/dev/null 2>&1
    commit "Add sweeps" C
    expect 2 sweepdiff compare perf_matmul --baseline B --meter cpu
    stderr_has "cannot use 'meter' with 'perf_matmul'"
}

@test "the meter time is the default, and other meters do not get its runs" {
    rounds B 1001
    expect 0 sweepdiff compare --baseline A --run plain --time --iterations 1 --threshold 900% --min-delta 9s --json
    json '[.meter, .sweeps.measured]' '["time",2]'
    meter 0 time plain --time --iterations 1 --threshold 900% --min-delta 9s --json
    json .sweeps.measured 0
    meter 0 cpu plain --time --iterations 1 --threshold 900% --min-delta 9s,blocked_time=9s --json
    json '[.meter, .sweeps.measured, .rule.metric_floors.blocked_time]' '["cpu",2,9000000000]'
}

@test "cpu runs both sides at once on one processor, and replays" {
    rounds B 2000
    # Each side waits for the other to start.
    local script='grep Cpus_allowed_list /proc/self/status >>"$HOME/seen"
        until (($(wc -l <"$HOME/seen") % 2 == 0)); do sleep 0.01; done; plain 30'
    meter 1 cpu "$script" --time --iterations 3 --min-delta blocked_time=9s --json
    statuses "blocked_time:unchanged cpu_time:regression"
    same "$(grep -cE ':\s+[0-9]+$' "$HOME/seen") $(paste - - <"$HOME/seen" | awk '$2 != $4')" "6 "
    meter 1 cpu "$script" --time --iterations 3 --min-delta blocked_time=9s --json
    json .sweeps.measured 0
}

@test "cpu counts a process that the command does not wait for" {
    rounds B 3000
    meter 1 cpu '(plain 60 &) | cat' --time --iterations 1 --threshold 80% --min-delta blocked_time=9s --json
    statuses "blocked_time:unchanged cpu_time:regression"
}

@test "cpu fails a new sleep, wherever in the command it is" {
    rounds B 1001
    meter 1 cpu 'plain | cat; habits nap; true' --time --iterations 3 \
        --run-types blocked_time --json
    json '.points[0] | [.run_type, .current - .baseline > 5e7]' '["blocked_time",true]'
}

@test "cpu fails new sleeps that are far shorter than its samples" {
    rounds B 1001
    meter 1 cpu 'habits doze' --time --iterations 3 --min-delta 9s,blocked_time=30ms --json
    statuses "blocked_time:regression cpu_time:unchanged"
}

# waiting MILLISECONDS ITERATIONS: a command that waits so long, and prints as Google Benchmark does.
waiting() {
    echo "sleep \$(($1))e-3; echo name,iterations,real_time,cpu_time,time_unit; echo '\"a\"',\$(($2)),5,5,ns"
}

@test "cpu fails a new sleep that is small beside another benchmark's" {
    rounds B 1100
    meter 1 cpu "$(waiting '$(<rounds)' 7)" --iterations 1 --threshold 20% --json
    statuses "blocked_time:regression cpu_time:unchanged"
    meter 0 cpu "$(waiting '$(<rounds)' 7)" --iterations 1 --metric-threshold blocked_time=50%
}

@test "cpu does not fail a benchmark that waits more because it iterates more" {
    rounds B 1900
    meter 0 cpu "$(waiting '$(<rounds) / 5' '$(<rounds)')" --iterations 1 --json
    statuses "blocked_time:noisy cpu_time:unchanged"
    meter 0 cpu "$(waiting '$(<rounds) / 5' '$(<rounds)')" --iterations 1
    stdout_has UNDECIDED "wall times can settle it (--meter cpu,time --ignore blocked_time)"
    stderr_has "waits on both sides"
    rounds C 5000
    meter 1 cpu "$(waiting '$(<rounds) / 5' '$(<rounds)')" --iterations 1 --current C
}

@test "cpu holds a short command to a floor of 0.1 ms, and says what it can see of its CPU time" {
    rounds B 1400
    meter 1 cpu 'plain 3' --time --no-explain
    stdout_has "by more than 100 us for cpu_time or 5 ms for blocked_time"
    meter 1 cpu 'plain 3' --time --no-explain --json
    json '.sensitivity_pct < 40' true
}

@test "a harness that fills a fixed time is not measured as a whole command" {
    rounds B 1500
    local meter format
    for format in console json csv; do
        meter 2 time "google --benchmark_filter=sort --benchmark_min_time=0.03 --benchmark_format=$format" \
            --time --iterations 2
        stderr_has "other numbers of iterations" "without --time"
    done
    go test -c -o "$HOME/words" "$FIXTURES/words_test.go"
    cp "$FIXTURES"/{conftest.py,test_words.py} "$HOME"
    meter 2 time '/usr/bin/python3 -m pytest -q ~/test_words.py -k sort --benchmark-max-time 0.1' --time --iterations 1
    stderr_has "other numbers of iterations"
    for meter in time cpu; do
        meter 2 "$meter" '"$HOME/words" -test.bench Sort -test.benchtime 200ms' --time --iterations 1
        stderr_has "other numbers of iterations"
        meter 0 "$meter" '"$HOME/words" -test.bench Sort -test.benchtime 2000x' --time --iterations 1 --min-delta 9s,9GiB,blocked_time=9s
    done
    meter 2 time 'google --benchmark_filter=sort --benchmark_min_time=0.03 --benchmark_out="$SWEEPDIFF_OUT" >/dev/null' \
        --time --iterations 2
    stderr_has "other numbers of iterations"
    meter 0 time '"$HOME/words" -test.bench Sort -test.benchtime 20ms' --time --iterations 1 --metric peak_memory --min-delta 9GiB
    meter 0 time "go test -bench Sort -benchtime 5x $FIXTURES/words_test.go" --time --iterations 1 --min-delta 99s,9GiB
    stderr_has "which can hide their slowdown" "go test -c"
}

@test "cpu does not pass a whole command of which Go's benchmarks are a small part" {
    rounds B 2000
    local small='sleep 0.1; echo "BenchmarkSort 1000 $(<rounds) ns/op"'
    local options=(--time --iterations 2 --no-explain --min-delta '9s,9GiB,blocked_time=9s')
    meter 2 cpu "$small" "${options[@]}"
    stderr_has "of its time, which can hide their slowdown" "times as many iterations"
    meter 2 cpu,time "$small"' >"$SWEEPDIFF_OUT"' "${options[@]}"
    meter 2 cpu "$small" "${options[@]}" --metric ns/op
    stderr_has "which can hide their slowdown"
    meter 0 cpu,time "$small" "${options[@]}" --metric peak_memory
    meter 1 cpu 'sleep "$(($(<rounds) - 900))e-3"; echo BenchmarkSort 1000 5 ns/op' --time --iterations 1 --no-explain
    meter 0 cpu 'echo "BenchmarkSort 1000 $(($(<rounds) > 1000 ? 5 : 9000000)) ns/op"' "${options[@]}"
    neither_has "which can hide"
}

@test "undecided waiting does not speak for an undecided benchmark" {
    rounds B 1001
    local command='{ (($(nproc) > 1)) || echo; } >>"$TMPDIR/runs"
        turn=$((($(wc -l <"$TMPDIR/runs") + $(<rounds)) % 3))
        sleep "$((20 + 200 * turn))e-3"; echo "BenchmarkSort 1 $((100 + SPREAD * turn)) cpu-ns/op"'
    SPREAD=8 meter 0 cpu "$command" --max-iterations 3 --no-explain --env SPREAD
    stdout_has "2 of 2 points undecided"
    [[ $output =~ of\ up\ to\ [0-9]{1,2}\.[0-9]% ]]
    SPREAD=0 meter 0 cpu "$command" --max-iterations 3 --no-explain --env SPREAD
    stdout_has "1 of 2 points undecided" "--min-delta blocked_time="
}

@test "bisect does not call a commit untried whose files were measured at another" {
    echo 'true' >bench
    commit "Start" good
    echo 'sleep 0.3' >bench
    commit "Wait" B
    echo Read >README
    commit "Describe" C
    expect 1 sweepdiff bisect --good good --bad C --run 'source bench' --time --meter cpu --no-explain \
        --min-delta 9s,blocked_time=100ms
    stdout_has "$(git rev-parse --short=12 B) Wait"
    neither_has "not tried"
}

@test "history stops at such a harness, which is measured if its own figures are judged" {
    echo Read >README
    commit "Describe" same
    rounds B 2000
    local command='echo "BenchmarkSort $((2000000 / $(<rounds))) $(<rounds) ns/op $((9000 - $(<rounds))) MB/s"; echo PASS'
    expect 2 sweepdiff history --range A..B --run "$command" --time
    stderr_has "other numbers of iterations"
    meter 1 time "$command" --time --iterations 1 --metric MB/s
}

# swept FOLDER TEST...: one sweep of each test, gathered in the folder.
swept() {
    local name
    mkdir -p "$HOME/$1"
    for name in "${@:2}"; do
        expect 0 sweepdiff sweep "$name" --json
        cp "perf_data/latest/$name/$name.csv" "$HOME/$1"
    done
}

@test "diff refuses the sweeps of such a harness, and so does a history of them" {
    cat >.sweepdiff.yml <<'END'
tests:
  few: {time: true, run: echo BenchmarkSort 10 5 ns/op}
  many: {time: true, run: echo BenchmarkSort 20 5 ns/op}
  filling: {time: true, run: echo BenchmarkSort $(<rounds) 5 ns/op}
END
    swept fixed/1 few many
    swept fixed/2 few many
    swept all/1 few filling many
    rounds B 700
    swept all/2 few filling many
    expect 0 sweepdiff diff "$HOME"/fixed/{1,2} --min-delta 9s,9GiB
    expect 2 sweepdiff diff "$HOME"/all/{1,2} --min-delta 9s,9GiB
    stderr_has "cannot measure 'filling' as a whole command" "other numbers of iterations"
    expect 0 sweepdiff diff "$HOME"/all/{1,2} --min-delta 9GiB --run-types peak_memory
    expect 0 sweepdiff history --results "$HOME/fixed" --min-delta 9s,9GiB
    expect 2 sweepdiff history --results "$HOME/all" --min-delta 9s,9GiB
    stderr_has "the latest nights" "other numbers of iterations"
    expect 0 sweepdiff history --results "$HOME/all" --min-delta 9GiB --run-types peak_memory

    cp -r "$HOME"/all/{1,0}
    expect 0 sweepdiff history --results "$HOME/all" --min-delta 9s,9GiB
    stderr_has "other numbers of iterations before the night '2'"
    cp -r "$HOME"/all/{1,3}
    expect 2 sweepdiff history --results "$HOME/all" --min-delta 9s,9GiB
}

@test "a new benchmark does not make fixed iterations look chosen" {
    rounds B 1001
    local command='for name in $(seq 1000 "$(<rounds)"); do echo "Benchmark$name 100 5 ns/op"; done'
    meter 0 time "$command" --time --iterations 2 --min-delta 9s,9GiB
    stderr_has "ran different numbers of benchmarks"
    meter 2 time "${command/ 100 / \$\$ }" --time --iterations 2 --min-delta 9s,9GiB
}

@test "noise gives a harness's blocked time a floor, and no threshold" {
    expect 0 sweepdiff noise --meter cpu --iterations 4 --run "$(waiting '100 + RANDOM % 60' 7)"
    stdout_has "blocked_time: 0%" "blocked_time="
    neither_has "blocked_time=0"
}

@test "cpu judges only a harness's CPU times, and refuses one without any" {
    rounds B 2000
    meter 1 cpu 'google --benchmark_filter=sort --benchmark_min_time=0.02' --iterations 3 --json
    json '[.points[], .unchanged[] | .run_type] | sort' '["blocked_time","cpu_time"]'
    meter 2 cpu 'echo "BenchmarkSort 1 $(<rounds) ns/op"'
    stderr_has "it reports no CPU time, only ns/op" "--time" "--meter instructions"
    meter 1 cpu 'echo "BenchmarkSort 1 $(<rounds) cpu-ns/op 5 cpu-wall-ns/op 5 to-cpu-ns/op"' --iterations 1 \
        --min-delta blocked_time=9s --json
    statuses "blocked_time:unchanged cpu-ns/op:regression"
    meter 2 cpu 'printf "name,cpu (ms),gpu (ms)\na,5,1\n"' --metric cpu,gpu --iterations 1
    stderr_has "it reports no CPU time, only cpu, gpu"
    meter 2 cpu 'printf "name,cpu_time\na,5\n"' --metric cpu_time --iterations 1
    stderr_has "only cpu_time without a unit"
}

@test "cpu refuses a Google Benchmark whose work its CPU times leave out" {
    rounds B 2000
    meter 2 cpu 'google --benchmark_filter=helper' --iterations 1
    stderr_has "its other threads do work" MeasureProcessCPUTime
    local command='google --benchmark_filter="steady|device" --benchmark_min_time=0.01'
    meter 2 cpu "$command" --iterations 1
    stderr_has "'device/iterations:10/manual_time' has no CPU time" "--meter cpu,time"
    meter 1 cpu,time "$command" --iterations 1 --json
    json '[.points[] | select(.marker | startswith("device")) | .run_type]' '["real_time"]'
}

@test "cpu says when processes other than a Google Benchmark work" {
    rounds B 1001
    local command='google --benchmark_filter=steady --benchmark_min_time=0.05'
    meter 0 cpu "$command" --iterations 1 --min-delta 9s,blocked_time=9s
    neither_has "other processes work"
    meter 0 cpu "for _ in {1..8}; do plain 200; done >&2; $command" --iterations 1 --min-delta 9s,blocked_time=9s
    stderr_has "other processes work"
}

@test "cpu sees a sleep while sweepdiff itself gets no processor" {
    rounds B 1001
    meter 1 cpu 'read -r _ _ _ sweepdiff _ </proc/$PPID/stat
        (($(<rounds) == 1000)) || { kill -STOP $sweepdiff; habits nap; kill -CONT $sweepdiff; }' \
        --time --iterations 1 --min-delta 9s,blocked_time=100ms --json
    statuses "blocked_time:regression cpu_time:unchanged"
}

@test "cpu fails a short program that has lost its parallelism" {
    rounds B 1001
    local options=(--time --min-delta '9s,blocked_time=9s' --run-types cpu_time --json)
    meter 1 cpu 'habits split' --iterations 3 "${options[@]}"
    statuses "blocked_time:unchanged cpu_time:unchanged parallelism:regression"
    meter 0 cpu 'habits split' --iterations 3 "${options[@]}" --metric-threshold parallelism=70%
    (($(nproc) > 1)) || return 0
    # This one starts no thread unless it has processors for it.
    meter 1 cpu '(($(nproc) > 1)) && exec habits split; plain 30' --no-trace "${options[@]}"
    statuses "blocked_time:unchanged cpu_time:unchanged parallelism:regression"
}

@test "cpu samples the parallelism of a short run several times, and of a long one once" {
    (($(nproc) > 1)) || skip "it needs two processors"
    rounds B 1001
    local count='(($(nproc) == 1)) || echo >>"$HOME/alone"' options=(--time --max-iterations 1 --threshold 900% --no-trace)
    options+=(--min-delta blocked_time=9s --no-explain)
    meter 0 cpu "$count; plain 35 & plain 35; wait" "${options[@]}"
    (($(wc -l <"$HOME/alone") > 2))
    rm "$HOME/alone"
    meter 0 cpu "$count; plain 200 & plain 200; wait" "${options[@]}"
    (($(wc -l <"$HOME/alone") == 2))
}

@test "cpu passes a program that is less parallel because it has less to do" {
    rounds B 1001
    meter 0 cpu '(($(<rounds) == 1001)) || exec habits split; plain' --time --iterations 3 \
        --min-delta blocked_time=9s --json
    statuses "blocked_time:unchanged cpu_time:improvement parallelism:unchanged"
}

@test "cpu says when a program is parallel" {
    rounds B 1001
    meter 0 cpu 'plain 150 & plain 150; wait' --time --iterations 1 --threshold 900% --min-delta blocked_time=9s
    stderr_has "this program is parallel"
    meter 0 cpu 'plain 150' --time --iterations 1 --threshold 900% --min-delta blocked_time=9s
    neither_has parallel
}

@test "cpu stops when the sides collide, but not for a side that is just broken" {
    rounds B 1001
    meter 2 cpu 'flock -n "$HOME/port" sleep 1' --time --iterations 1
    stderr_has "collide when they run at once" "works alone" "--meter time"
    meter 2 cpu 'exec 7>"$HOME/data"; sleep 1' --time --iterations 1
    stderr_has "collide when they run at once" "both write '$HOME/data'"
    meter 2 cpu 'cat rounds >"$HOME/copy"; cat "$HOME/copy"' --time
    stderr_has "collide when they run at once" "both write and read '$HOME/copy'"
    meter 2 cpu '(($(<rounds) == 1000))' --time --iterations 1
    stderr_has "failed at $(git rev-parse --short=12 B)"
    neither_has collide
}

@test "an undecided verdict names the meter that would settle it" {
    rounds B 1001
    local noisy='echo >>"$HOME/runs"; echo "BenchmarkSort 1 $((100 + $(wc -l <"$HOME/runs") * 7 % 5 * 9)) ns/op"'
    run sweepdiff compare --baseline A --run "$noisy" --max-iterations 3
    stdout_has UNDECIDED "--meter instructions is steadier"
    run sweepdiff compare --baseline A --run "$noisy" --max-iterations 3 --time --metric ns/op --run-types ns/op
    stdout_has UNDECIDED "--meter cpu is steadier"
}

@test "instructions counts a command's programs exactly, and reuses the counts among other variables" {
    need_counting
    rounds B 1005
    meter 1 instructions 'plain 10; true' --time --threshold 0.2% --json
    within instructions 0.48 0.52
    json '.points[0] | [.unit, (.baseline_runs | unique | length), (.current_runs | length)]' '["instructions",1,3]'
    json '.notes[0] | startswith("counts cannot see")' true
    local count
    count=$(jq '.points[0].current' <<<"$output")

    echo other >README && commit "Add a README" D
    # shellcheck disable=SC2046 # a word for each variable
    expect 0 env $(printf 'V%d=1 ' {1..50}) sweepdiff compare --baseline B --current D --meter instructions \
        --run 'plain 10; true' --time --threshold 0.01% --iterations 1 --json
    json "[.sweeps.reused, .unchanged[0].baseline, .unchanged[0].delta_pct]" "[1,$count,0]"
}

@test "counts are not reused in another locale" {
    need_counting
    without_sanitizers
    rounds B 1001
    LC_ALL=C meter 0 instructions plain --time --iterations 1
    LC_ALL=C.UTF-8 meter 0 instructions plain --time --iterations 1 --json
    json .sweeps.reused 0
}

@test "counts that vary by far less than the threshold are still not reused" {
    need_counting
    without_sanitizers
    rounds B 1001
    rounds C 1002
    local varying='echo >>"$HOME/runs"; mapfile runs <"$HOME/runs"
        echo "BenchmarkSort 1 $(($(<rounds) * 10 + ${#runs[@]})) ns/op"; exec habits glance'
    meter 0 instructions "$varying" --max-iterations 2 --threshold 50% --no-trace
    meter 0 instructions "$varying" --max-iterations 2 --threshold 50% --no-trace --current C --json
    json .sweeps.reused 0
    stdout_has "measured afresh: the counts do not repeat"
    rounds D 1003
    meter 0 instructions "$varying" --iterations 1 --threshold 50% --no-trace --current D --json
    json .sweeps.reused 0
}

@test "instructions judges a rate that stands beside a time" {
    need_counting
    without_sanitizers
    rounds B 500
    meter 1 instructions 'echo "name,setup (ms),speed (ops/s)"; echo "a,5,$(<rounds)"; exec habits glance' \
        --metric setup,speed --iterations 1 --json
    statuses "instructions[setup]:unchanged instructions[speed]:regression"
}

@test "a choice among the command's times leaves counts and blocked time in the gate" {
    need_counting
    without_sanitizers
    rounds B 2000
    meter 1 instructions,cpu plain --time --metric cpu_time --iterations 1 --min-delta 9s,blocked_time=9s --json
    statuses "blocked_time:unchanged cpu_time:unchanged instructions:regression"
    meter 1 instructions,cpu plain --time --metric cpu_time --iterations 1 --min-delta 9s,blocked_time=9s --json \
        --run-types cpu_time
    statuses "blocked_time:unchanged cpu_time:unchanged instructions:regression"
    meter 2 cpu plain --time --iterations 1 --run-types wall_time
    stderr_has "no result has the run type 'wall_time'"
}

@test "the count can be chosen by name, and one count is not taken to be exact" {
    need_counting
    without_sanitizers
    rounds B 1001
    meter 0 instructions plain --time --metric instructions --max-iterations 1 --no-trace --json
    json '[.conclusive, .counts.undecided, [.points[], .unchanged[] | .run_type]]' '[false,1,["instructions"]]'
}

@test "Go's benchmarks have one row under several meters" {
    need_counting
    without_sanitizers
    rounds B 2000
    # As Go does, it adds the number of processors unless that is one.
    local named='[[ ${VALGRIND_LIB:-} ]] || ending=-8
        printf "Benchmark%s${ending:-} 1 $(<rounds) ns/op\n" Sort Sort-8; exec habits glance'
    meter 1 instructions,time "$named" --no-trace --no-explain --json
    json '[.points[] | "\(.marker) \(.run_type)"] | sort | join(", ")' \
        "BenchmarkSort instructions, BenchmarkSort ns/op, BenchmarkSort-8 instructions, BenchmarkSort-8 ns/op"
}

@test "instructions does not call a device's figures counts, and keeps them in the gate" {
    need_counting
    without_sanitizers
    rounds B 2000
    meter 1 instructions 'printf "name,time (ms),gpuTime (ms),kernel (cycles)\na,5,$(<rounds),7\n"; exec habits glance' \
        --metric time,gpuTime,kernel --iterations 1 --json
    statuses "instructions:unchanged reported[gpuTime]:regression reported[kernel]:unchanged"
    meter 1 instructions 'google --benchmark_filter=device' --iterations 1 --json
    statuses "instructions[host_cpu_time]:unchanged reported[real_time]:regression"
    meter 2 instructions 'echo "BenchmarkSort 1 500 ns/op"' --iterations 1
    stderr_has "none of its results is from this processor's clock"
}

@test "a device's figure answers to its own name, and is not reused as counts are" {
    need_counting
    without_sanitizers
    rounds B 1001
    rounds C 2000
    local command='printf "name,time (ms),gpuTime (ms)\na,5,$(($(<rounds) * PACE))\n"; exec habits glance'
    local options=(--metric 'time,gpuTime' --run-types gpuTime --iterations 1 --json)
    PACE=2 meter 0 instructions "$command" "${options[@]}"
    PACE=1 meter 1 instructions "$command" "${options[@]}" --current C
    statuses "instructions:unchanged reported[gpuTime]:regression"
    stdout_has "measured afresh: a reported figure is no count"
    PACE=1 meter 0 instructions "$command" "${options[@]}" --current C --ignore gpuTime
}

@test "another host's counts are used while the toolchain is the same" {
    need_counting
    without_sanitizers
    rounds B 1005
    mkdir "$HOME/bin" && cp "$PROGRAMS/plain" "$HOME/bin"
    local options=(--time --threshold 0.2% --max-iterations 2 --json)
    SWEEPDIFF_HOST=one meter 1 instructions "$HOME/bin/plain 10" "${options[@]}"
    SWEEPDIFF_HOST=two meter 1 instructions "$HOME/bin/plain 10" "${options[@]}"
    json '[.sweeps.measured, .sweeps.reused, .conclusive]' '[0,4,true]'
    stdout_has "are from 'one'"
    cc -O1 "$FIXTURES/plain.c" -o "$HOME/bin/plain"
    SWEEPDIFF_HOST=three meter 1 instructions "$HOME/bin/plain 10" "${options[@]}"
    json '[.sweeps.measured, .sweeps.reused]' '[4,0]'
}

@test "instructions leaves out the shell, and refuses what it cannot count" {
    need_counting
    without_sanitizers
    rounds B 1001
    meter 2 instructions 'echo hello' --time --iterations 1
    stderr_has "it starts no program"
    meter 2 instructions 'habits abandon' --time --iterations 1
    stderr_has "was killed, or left running"
    meter 2 instructions 'echo "name,size"; echo a,1' --metric size --iterations 1
    stderr_has "none of its results has a unit of time"
}

@test "instructions refuses a harness that times other processes" {
    need_counting
    without_sanitizers
    rounds B 2000
    local command
    for command in 'hyperfine -N -r 2 plain --export-json "$SWEEPDIFF_OUT"' \
        'a=$(date +%s%N); plain; b=$(date +%s%N); echo "BenchmarkPlain 1 $((b - a)) ns/op"' \
        'a=$(date +%s%N); plain; b=$(date +%s%N); echo "BenchmarkPlain 1000 $(((b - a) / 1000)) ns/op"'; do
        meter 2 instructions "$command" --iterations 1
        stderr_has "its harness times other processes" "--time"
    done
}

@test "a harness's counts hold the work of a server, a worker or a child, but not of a bystander" {
    need_counting
    without_sanitizers
    rounds B 2000
    local command
    for command in 'habits pool' 'habits divide' \
        'rm -f in out; mkfifo in out; habits serve 3<in 4>out & habits ask 3>in 4<out; wait'; do
        meter 1 instructions "$command" --iterations 1 --json
        json '[.points[], .unchanged[] | .delta_pct / 10 | round] | unique' '[10]'
    done
    meter 0 instructions 'habits neighbour' --iterations 1 --json
    json '.unchanged[0] | [.baseline, .current | . / 1e4 | round]' '[4000,4000]'
}

@test "a thread's short turns after a timer are left out with a note, and long ones counted whole" {
    need_counting
    without_sanitizers
    rounds B 3000
    meter 1 instructions 'habits ticks' --time --iterations 1 --json
    # Twenty turns of 3,000 rounds, at four instructions or more.
    json '.points[0] | .current - .baseline >= 240000' true
    stdout_has "short turns of a thread that a timer wakes"
}

@test "under instructions, clocks count, deadlines hold and random numbers repeat" {
    need_counting
    without_sanitizers
    rounds B 1001
    meter 0 instructions 'habits clocks' --iterations 1 --threshold 0% --json
    # Its loop has two instructions, and goes round a million times.
    json '[.unchanged[] | select(.marker != "BenchmarkRandom") | .current / 1e4 | round] | [length, unique]' '[6,[200]]'
    json '[.unchanged[] | select(.baseline != .current)]' '[]'
}

@test "an unchanged Google Benchmark reports instructions an iteration" {
    need_counting
    rounds B 1005
    meter 1 instructions 'google --benchmark_filter=sort --benchmark_format=json --benchmark_min_time=0.01' --iterations 1 --threshold 0.2% --json
    statuses instructions:regression
    within instructions 0.4 0.6
    json '.points[0].unit' instructions
}

@test "counts and CPU time give one table, and either fails it" {
    need_counting
    rounds B 1001
    meter 1 instructions,cpu 'habits nap' --time --min-delta 1s --json
    statuses "blocked_time:regression cpu_time:unchanged instructions:unchanged"
    json '[.meter, (.unchanged[] | select(.run_type == "instructions") | .current_runs | length)]' '["instructions,cpu",3]'
    neither_has "counts cannot see"
}

@test "a small change of time with equal counts is marked as possibly code placement" {
    need_counting
    without_sanitizers
    rounds B 1010
    rounds C 1100
    local stated='[[ ${VALGRIND_LIB:-} ]] && time=500 || time=$(<rounds); echo "BenchmarkSort 1 $time ns/op"
        exec habits glance'
    meter 1 time,instructions "$stated" --iterations 1 --threshold 0.5% --json
    json '[.meter, .points[0].possibly_placement]' '["instructions,time",true]'
    stdout_has "possibly code placement: BenchmarkSort ns/op"
    meter 1 time,instructions "$stated" --iterations 1 --threshold 0.5% --current C
    neither_has placement
}

@test "without its tool, instructions says what to install" {
    rounds B 1001
    cp "$BUILD_DIR/sweepdiff" "$TMPDIR"
    expect 2 "$TMPDIR/sweepdiff" compare --baseline A --run plain --time --meter instructions
    stderr_has "cannot count instructions" "--meter cpu"
}

@test "lint passes the tool's sources where it is not built" {
    command -v clang-format >/dev/null || skip "clang-format is not installed"
    mkdir -p .ci cmd build
    cp "$SOURCE_DIR/.ci/lint" .ci && cp "$SOURCE_DIR/.clang-format" . && cp -r "$SOURCE_DIR/cmd/icount" cmd
    ln -s "$(type -P true)" .ci/layers
    echo '[]' >build/compile_commands.json
    expect 0 .ci/lint cmd/icount/work.c
}

@test "the tool's own package works beside sweepdiff, and counts by address" {
    need_counting
    without_sanitizers
    DESTDIR=$TMPDIR expect 0 cmake --install "$BUILD_DIR" --component icount --prefix /usr
    mkdir "$TMPDIR/usr/bin" report
    cp "$BUILD_DIR/sweepdiff" "$TMPDIR/usr/bin"
    rounds B 1001
    expect 0 "$TMPDIR/usr/bin/sweepdiff" compare --baseline A --run plain --time --meter instructions --iterations 1

    VALGRIND_LIB=$TMPDIR/usr/libexec/sweepdiff expect 0 valgrind --tool=sweepdiff-icount --trace-children=yes \
        --report="$PWD/report" --addresses=yes env plain
    same "$(awk '{ sum += $1 } END { print sum }' report/addresses)" \
        "$(awk '$3 != "shell" { sum += $4 } END { print sum }' report/counts)"
    same "$(sort -n report/addresses | tail -n 1 | cut -d ' ' -f 3-)" "$PROGRAMS/plain"
}

@test "bisect, history and noise work with each meter" {
    need_counting
    without_sanitizers
    rounds B 1001
    rounds C 3000
    local meter options
    for meter in cpu instructions; do
        options=(--run 'plain 5' --time --meter "$meter" --threshold 50% --min-delta blocked_time=9s --json)
        [[ $meter == cpu ]] || options+=(--iterations 1)
        expect 1 sweepdiff bisect --good A --bad C "${options[@]}"
        json '[.culprits[].commit]' "[\"$(git rev-parse C)\"]"
        run --separate-stderr sweepdiff history --range A..C "${options[@]}"
        json '[.changes[].at]' "[\"$(git rev-parse C)\"]"
        expect 0 sweepdiff noise "${options[@]}" --iterations 2
    done
}

@test "the demo has an example for this machine" {
    expect 0 sweepdiff demo host
    stdout_has "REGRESSION  words (cpu)" "The slowdown was caught"
}
