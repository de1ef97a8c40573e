#!/usr/bin/env bash
# The meters cpu and instructions beside three busy processes, with each harness that is installed.
# Arguments narrow it, in any order: a meter, programs, and a number of trials in place of 20.
#
#   ./dev bench meters instructions go node 5
#
# A harness runs two benchmarks, "sort" and "steady", and the slower commit changes only the first.
# So one comparison is a trial of catching and one of false alarms. A program that is measured whole,
# with --time, needs a comparison for each.
set -euo pipefail
# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"

declare -A labels=([c]=C [google]='Google Benchmark' [pytest]=pytest-benchmark [go]=Go [criterion]=criterion [node]=Node)
trials=20 meters=() programs=() busy=()
for word; do
    if [[ $word == cpu || $word == instructions ]]; then
        meters+=("$word")
    elif [[ $word =~ ^[1-9][0-9]*$ ]]; then
        trials=$word
    else
        [[ ${labels[$word]:-} ]] || fail "'$word' is no meter, no number of trials, and none of: ${!labels[*]}"
        programs+=("$word")
    fi
done
((${#meters[@]})) || meters=(instructions cpu)
((${#programs[@]})) || programs=(c google criterion go node pytest)

fixtures=$(cd "$(dirname "$0")/../cli/fixtures/harnesses" && pwd)
crates=/usr/share/cargo/registry
trap 'kill "${busy[@]}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=Bench,EMAIL=bench@example.invalid}
export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1

# missing PROGRAM: prints the packages that it needs, unless they are installed.
missing() {
    case $1 in
    go) command -v go >/dev/null || echo golang-go ;;
    node) command -v node >/dev/null || echo nodejs ;;
    pytest) /usr/bin/python3 -c 'import pytest_benchmark' 2>/dev/null || echo python3-pytest-benchmark ;;
    criterion)
        command -v cargo >/dev/null && compgen -G "$crates/criterion-[0-9]*" >/dev/null ||
            echo cargo and librust-criterion-dev
        ;;
    esac
}

# Each is built once, and does as much work as the commit's file "rounds" says. Criterion's crates
# take over a minute, and are kept in the build folder.
build() {
    case $1 in
    c) cc -O2 plain.c -o c ;;
    google) c++ -O2 google.cc -lbenchmark -pthread -o google ;;
    go) go test -c -o go words_test.go ;;
    criterion)
        cargo bench --quiet --offline --no-run --message-format json \
            --target-dir "$(dirname "$(command -v sweepdiff)")/meters_bench/target" \
            --config 'source.crates-io.replace-with="debian"' --config "source.debian.directory=\"$crates\"" \
            --config profile.bench.opt-level=1 | jq -r '.executable // empty' | xargs -I{} cp {} criterion
        ;;
    esac
}

bin=$work/programs
google="$bin/google --benchmark_filter='sort|steady' --benchmark_format=json"
pytest="/usr/bin/python3 -m pytest -q -p pytest_benchmark.plugin -p no:cacheprovider test_words.py"
# shellcheck disable=SC2016 # the benchmark's shell expands it
pytest+=' --benchmark-json "$SWEEPDIFF_OUT"'
declare -A commands=(
    [cpu c]="$bin/c 200"
    [cpu google]="$google --benchmark_min_time=0.1"
    [cpu pytest]="$pytest --benchmark-timer time.process_time --benchmark-max-time 0 --benchmark-min-rounds 1200"
    [cpu go]="$bin/go -test.bench Sort -test.benchtime 400x"
    [cpu criterion]="TIMES=8000 $bin/criterion --test sort"
    [cpu node]='node words.js cpu'
    [instructions c]="$bin/c 5"
    [instructions google]="$google --benchmark_min_time=0.1"
    [instructions pytest]="$pytest --benchmark-max-time 0.05"
    [instructions go]="$bin/go -test.bench . -test.benchtime 200ms"
    [instructions criterion]="$bin/criterion --bench --noplot --nresamples 1000"
    [instructions node]='node words.js'
)
declare -A thresholds=([cpu]=1.5% [instructions]=0.2%) node_metrics=([cpu]=cpu_time [instructions]=time)

# is_whole METER PROGRAM: Go and criterion report no CPU time.
is_whole() {
    [[ $2 == c || $1 == cpu && ($2 == go || $2 == criterion) ]]
}

# compare FILE TAG OPTION...: one comparison in a new home folder. FILE gets its JSON, and the fields
# "wall" and "cpu" with the seconds that it took.
compare() {
    local TIMEFORMAT='{"wall": %R, "cpu": (%U + %S)}' status=0
    { time SWEEPDIFF_HOME=$1.home sweepdiff compare --baseline base --current "$2" --no-trace --no-explain --json \
        "${@:3}" >"$1.out" 2>"$1.err" || status=$?; } 2>"$1.time"
    ((status <= 1)) || fail "$(<"$1.err")"
    jq ". + $(<"$1.time")" "$1.out" >"$1.json"
    rm -rf "$1.home"
}

# Half of the trials are enough to tell a spread from five times as much.
peer_trials=$(((trials + 1) / 2))
plain_trials=$((trials < 3 ? trials : 3))

# hyperfine gets the seconds that the comparison took, and at least two runs a side.
peer() {
    local half
    half=$(jq '.wall / 2' "$2")
    export SWEEPDIFF_OUT=$1.result
    hyperfine -r 2 --style none --export-json "$1.first" "$3" 2>/dev/null
    hyperfine -r "$(jq "[$half / .results[0].mean | ceil, 2] | max" "$1.first")" --style none \
        --export-json "$1.json" "$3" "$3 " 2>/dev/null
}

# trial METER PROGRAM NUMBER
trial() {
    local at=$work/$1/$2 command=${commands[$1 $2]} slower=half unchanged=slower
    local options=(--run "$command" --threshold "${thresholds[$1]}")
    [[ $1 != cpu ]] || slower=three
    [[ $2 != node ]] || options+=(--metric "${node_metrics[$1]}")
    if is_whole "$1" "$2"; then
        options+=(--time) unchanged=same
    elif [[ $1 == instructions ]] && (($3 > 1)); then
        options+=(--iterations 1)
    fi
    mkdir -p "$at"
    git clone -q "$work/project" "$at/project$3"
    cd "$at/project$3"
    compare "$at/slower.$3" "$slower" --meter "$1" "${options[@]}"
    [[ $unchanged != same ]] || compare "$at/same.$3" same --meter "$1" "${options[@]}"
    if [[ $1 == cpu ]]; then
        (($3 > peer_trials)) || peer "$at/peer.$3" "$at/$unchanged.$3.json" "$command"
    elif (($3 <= plain_trials)); then
        # A C program's start under Valgrind would be all that so short a run shows.
        [[ $2 != c ]] || options=(--run "$bin/c 500" --time)
        [[ $2 != c ]] || compare "$at/long.$3" half --meter instructions "${options[@]}" --iterations 1
        compare "$at/plain.$3" half "${options[@]}" --iterations 1
        compare "$at/empty.$3" half --run : --time --iterations 1
    fi
}

# run_trials METER PROGRAM AT_ONCE
run_trials() {
    local number running=0
    for number in $(seq "$trials"); do
        if ((running++ >= $3)); then wait -n; fi
        trial "$1" "$2" "$number" &
    done
    for ((running = running < $3 ? running : $3; running > 0; running--)); do wait -n; done
}

# over FILES PROGRAM: a jq program on the list of the files that start with that.
over() {
    jq -rs 'def points: .points[], .unchanged[];
        def is_slower: .marker | test("^command$|sort"; "i");
        def is_main: .run_type | IN("cpu_time", "median", "instructions");
        def mean: add / length;
        def deviation: mean as $mean | map(pow(. - $mean; 2)) | add / (length - 1) | sqrt;
        def count(test): map(select(any(points; test))) | length;
        '"$2" "$1".*.json
}

# list_points FILES TEST: each such point, with the change in percent that each of its pairs showed.
list_points() {
    over "$1" ".[] | points | select($2)"' | "    \(.marker) \(.run_type): \(.status), decided: \(.decided); "
        + ([.baseline_runs, .current_runs] | transpose
            | map(if .[0] > 0 then (.[1] / .[0] - 1) * 10000 | round / 100 else .[1] end) | join(" "))'
}

# report_verdicts METER PROGRAM WHAT MISSES_ALLOWED: sets $unchanged, and $is_unchanged for its points.
# Unchanged code that is called faster is a false alarm too, as it would be with the sides swapped.
report_verdicts() {
    local at=$work/$1/$2 name="$1, ${labels[$2]}" is_alarm='(.status | IN("regression", "improvement"))'
    unchanged=$at/slower is_unchanged='(is_slower and is_main | not)'
    if is_whole "$1" "$2"; then unchanged=$at/same is_unchanged=true; fi
    echo
    goal "$name: $3 caught, of $trials" \
        "$(over "$at/slower" 'count(is_slower and is_main and .status == "regression")')" least $((trials - $4))
    list_points "$at/slower" 'is_slower and is_main and .status != "regression"'
    goal "$name: false alarms, of $trials" "$(over "$unchanged" "count($is_unchanged and $is_alarm)")" most "$4"
    list_points "$unchanged" "$is_unchanged and $is_alarm"
    figure "$name: unchanged but undecided" "$(over "$unchanged" "count($is_unchanged and .decided == false)")"
}

report_cpu() {
    local name="cpu, ${labels[$1]}" at=$work/cpu/$1 ours theirs
    report_verdicts cpu "$1" +3% $((trials / 20))
    if ((peer_trials < 2)); then
        not_measured "$name: spread" 'it takes three trials'
        return
    fi
    ours=$(over "$unchanged" "map(points | select($is_unchanged and is_main) | .delta_pct) | deviation")
    theirs=$(over "$at/peer" 'map(.results | 100 * (.[1].mean / .[0].mean - 1)) | deviation')
    figure "$name: deviation, of $trials" "$(printf '%.2f%% in %.1f s' "$ours" "$(over "$unchanged" 'map(.wall) | mean')")"
    figure "$name: hyperfine's, of $peer_trials" \
        "$(printf '%.2f%% in %.1f s' "$theirs" "$(over "$at/peer" 'map([.results[].times[]] | add) | mean')")"
    goal "$name: one over the other" "$(ratio "$ours" "$theirs")" most 0.2
}

# cpu_a_run FILES: without what sweepdiff itself takes.
cpu_a_run() {
    over "$1" "map((.cpu - $(over "${1%/*}/empty" 'map(.cpu) | mean')) / .sweeps.measured) | mean"
}

report_instructions() {
    local name="instructions, ${labels[$1]}" at=$work/instructions/$1 counted=slower most=0.01 range cost
    report_verdicts instructions "$1" +0.5% 0
    [[ $1 != go && $1 != node ]] || most=0.5
    range=$(over "$at/slower" 'map(points | select(is_main)) | group_by(.marker)
        | map(map(.baseline_runs[]), map(.current_runs[]) | (max - min) / min * 100) | max')
    goal "$name: range of $(over "$at/slower" 'map(first(points).baseline_runs[]) | length') runs, $(printf %.4f "$range")%" \
        "$range" most "$most"
    [[ $1 != c ]] || counted=long
    cost=$(ratio "$(cpu_a_run "$at/$counted")" "$(cpu_a_run "$at/plain")")
    if [[ $1 == c || $1 == google ]]; then
        goal "$name: CPU over a plain run's" "$cost" most 6
    else
        figure "$name: CPU over a plain run's" "$(printf %.1f "$cost")"
    fi
}

cp -r "$fixtures" "$bin"
cd "$bin"
for index in "${!programs[@]}"; do
    needs=$(missing "${programs[index]}")
    if [[ $needs ]]; then
        not_measured "${labels[${programs[index]}]}" "install $needs"
        unset 'programs[index]'
    else
        build "${programs[index]}"
    fi
done
((${#programs[@]})) || skip 'none of these programs is installed'

git init -q "$work/project"
cd "$work/project"
cp "$fixtures"/{conftest.py,test_words.py,words.js} .
# The unchanged commit spells its number otherwise, so that it is measured.
for version in 'same 01000' 'half 1005' 'three 1030' 'base 1000'; do
    echo "${version#* }" >rounds
    git add -A && git commit -qm "$version" && git tag "${version% *}"
done

# Each works and rests by turns, as the jobs of a shared machine do. The scheduler may share time by
# session, so each has its own, as each of sweepdiff's runs has.
for _ in $(seq "${BUSY:-3}"); do
    # shellcheck disable=SC2016 # the new shell expands it
    setsid bash -c 'while kill -0 "$PPID"; do
        for ((i = RANDOM * 4; i > 0; i--)); do :; done
        sleep "0.0$((RANDOM % 10))"
    done' &
    busy+=($!)
done

if [[ " ${programs[*]} " == *' pytest '* ]]; then
    echo "pytest-benchmark runs with a conftest.py that skips its probes of the machine, the commit and the timer."
    echo "It takes the timer's step to be 1 us. Without that, its runs take longer and counting them costs more."
fi

for meter in "${meters[@]}"; do
    # The busy processes leave a lone trial less than a processor. One of cpu's runs two programs.
    at_once=$((2 * $(nproc))) start=$SECONDS
    [[ $meter == cpu ]] || at_once=$((2 * at_once))
    printf '\n%s at a threshold of %s: %s trials a program, %s at a time, beside %s busy processes.\n' \
        "$meter" "${thresholds[$meter]}" "$trials" "$at_once" "${#busy[@]}"
    if [[ $meter == cpu ]]; then
        echo 'Each is a whole comparison. C, Go and criterion are measured with --time.'
    else
        echo "C's trials and each harness's first are whole comparisons; the others are one fresh run a side."
        echo "A plain run's CPU time is from $plain_trials trials."
    fi
    for program in "${programs[@]}"; do
        run_trials "$meter" "$program" "$at_once"
        "report_$meter" "$program"
    done
    printf '\n%s took %s s.\n' "$meter" $((SECONDS - start))
done
