#!/usr/bin/env bash
# The meters cpu and instructions beside three busy processes, with each harness that is installed.
# An argument picks one meter. TRIALS sets the comparisons of each kind for a C program. A harness
# is slow to count, so it gets one pair of each kind, or as many whole comparisons as HARNESS_TRIALS.
set -euo pipefail
# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"

trials=${TRIALS:-20}
harness_trials=${HARNESS_TRIALS:-0}
fixtures=$(cd "$(dirname "$0")/../cli/fixtures/harnesses" && pwd)
busy=()
trap 'kill "${busy[@]}" 2>/dev/null || true; rm -rf "$work"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=Bench,EMAIL=bench@example.invalid}

# The programs are built once. Each does as much work as the commit's file "rounds" says.
cp -r "$fixtures" "$work/programs"
cd "$work/programs"
cc -O2 plain.c -o plain
c++ -O2 google.cc -lbenchmark -o google
[[ ${1:-} == cpu ]] || ! command -v go >/dev/null || go test -c -o go words_test.go
crates=/usr/share/cargo/registry
if [[ ${1:-} != cpu ]] && command -v cargo >/dev/null && compgen -G "$crates/criterion-[0-9]*" >/dev/null; then
    cargo bench --quiet --offline --no-run --target-dir "${CARGO_TARGET_DIR:-target}" --message-format json \
        --config 'source.crates-io.replace-with="debian"' --config "source.debian.directory=\"$crates\"" \
        --config profile.bench.opt-level=1 | jq -r '.executable // empty' | xargs -I{} cp {} criterion
fi
programs=$PWD

git init -q "$work/project"
cd "$work/project"
cp "$fixtures"/{test_words.py,words.js} .
# The unchanged commit spells its number otherwise, so that it is measured.
for version in 'base 1000' 'same 01000' 'half 1005' 'three 1030'; do
    echo "${version#* }" >rounds
    git add -A && git commit -qm "$version" && git tag "${version% *}"
done
echo 1000 >rounds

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

# trial NAME TAG OPTION...: appends one fresh comparison's JSON to $work/NAME.json.
trial() {
    sweepdiff compare --baseline base --current "$2" --refresh --json "${@:3}" \
        >>"$work/$1.json" 2>"$work/err" || (($? == 1)) || fail "$(<"$work/err")"
}

# over NAME PROGRAM: a jq program on the list of that name's comparisons.
over() {
    jq -rs 'def points(metric): [.[] | .points[], .unchanged[] | select(.run_type == metric)];
        def deviation: (add / length) as $mean | map(pow(. - $mean; 2)) | add / (length - 1) | sqrt;
        def failed: map(select(.verdict == "regression")) | length;
        def spread: (max - min) / min * 100; '"$2" "$work/$1.json"
}

cpu_meter() {
    local run="$programs/plain 150" options
    options=(--run "$run" --time --meter cpu --threshold 1.5%)
    for _ in $(seq "$trials"); do
        trial cpu_three three "${options[@]}"
        trial cpu_same same "${options[@]}"
        # hyperfine gets as many runs as fit into our seconds, rounded up.
        sample_time ours trial cpu_fixed same "${options[@]}" --iterations 5
        local each runs
        each=$(hyperfine -N -r 3 --style none --export-json /dev/stdout "$run" 2>/dev/null | jq '.results[0].mean')
        runs=$(tail -n 1 "$work/samples/ours.us" | awk -v each="$each" '{ print int($1 / 2e6 / each) + 2 }')
        sample_time peer hyperfine -N -r "$runs" --style none --export-json /dev/stdout "$run" "$run "
        cat "$work/peer.out" >>"$work/peer.json"
    done
    goal "cpu: +3% caught at 1.5%, of $trials" "$(over cpu_three failed)" least $((trials * 19 / 20))
    goal "cpu: false alarms, of $trials" "$(over cpu_same failed)" most $((trials / 20))
    figure 'cpu: unchanged but undecided' "$(over cpu_same 'map(select(.conclusive | not)) | length')"
    local ours peer
    ours=$(over cpu_fixed 'points("cpu_time") | map(.delta_pct) | deviation')
    peer=$(over peer 'map(.results | 100 * (.[1].mean / .[0].mean - 1)) | deviation')
    figure "cpu: deviation of the estimate" "$(printf '%.2f%% in %s' "$ours" "$(cost ours)")"
    figure "hyperfine: the same" "$(printf '%.2f%% in %s' "$peer" "$(cost peer)")"
    goal "cpu: that deviation over hyperfine's" "$(ratio "$ours" "$peer")" most 0.2
}

# counts LABEL NAME TRIALS MOST_RANGE: the goals, on the comparisons NAME_half and NAME_same.
counts() {
    local range
    goal "$1: +0.5% caught at 0.2%, of $3" "$(over "$2_half" failed)" least "$3"
    goal "$1: false alarms, of $3" "$(over "$2_same" failed)" most 0
    range=$(over "$2_same" 'points("instructions") | map(.baseline_runs[], .current_runs[]) | spread')
    goal "$1: range of the counts, $(printf %.4f "$range")%" "$range" most "$4"
}

# cpu_seconds COMMAND...: of a function too.
cpu_seconds() {
    local TIMEFORMAT='%U %S'
    { time "$@" 2>&3; } 3>&2 2>"$work/time"
    awk '{ print $1 + $2 }' "$work/time"
}

# costs LABEL MOST COUNTED_SECONDS PLAIN_SECONDS; a bound of "-" is no goal.
costs() {
    if [[ $2 == - ]]; then
        figure "$1: CPU over a plain run's" "$(printf %.1f "$(ratio "$3" "$4")")"
    else
        goal "$1: CPU over a plain run's" "$(ratio "$3" "$4")" most "$2"
    fi
}

# harness LABEL MOST_RANGE MOST_COST COMMAND [OPTION...]
harness() {
    local name=${1// /} options=(--run "$4" --threshold 0.2% "${@:5}") counted plain
    local once=(--iterations 1 "${options[@]}")
    counted=$(cpu_seconds trial "${name}_once" half --meter instructions "${once[@]}")
    plain=$(cpu_seconds trial plain half "${once[@]}")
    if ((harness_trials)); then
        for _ in $(seq "$harness_trials"); do
            trial "${name}_half" half --meter instructions "${options[@]}"
            trial "${name}_same" same --meter instructions "${options[@]}"
        done
    else
        cp "$work/${name}_once.json" "$work/${name}_half.json"
        trial "${name}_same" same --meter instructions "${once[@]}"
    fi
    counts "$1" "$name" $((harness_trials ? harness_trials : 1)) "$2"
    costs "$1" "$3" "$counted" "$plain"
}

instructions_meter() {
    local options=(--time --meter instructions --threshold 0.2%) long=(--run "$programs/plain 1000" --time --iterations 1)
    for _ in $(seq "$trials"); do
        trial c_half half --run "$programs/plain 5" "${options[@]}"
        trial c_same same --run "$programs/plain 5" "${options[@]}"
    done
    counts C c "$trials" 0.01
    costs C 6 "$(cpu_seconds trial plain same "${long[@]}" --meter instructions)" \
        "$(cpu_seconds trial plain same "${long[@]}")"
    harness 'Google Benchmark' 0.01 6 "$programs/google --benchmark_format=json --benchmark_min_time=0.1"
    if [[ -e $programs/go ]]; then
        harness Go 0.5 - "$programs/go -test.bench . -test.benchtime 200ms"
    else
        not_measured Go 'golang-go is not installed'
    fi
    if [[ -e $programs/criterion ]]; then
        harness criterion 0.01 - \
            "$programs/criterion --bench --noplot --warm-up-time 1 --measurement-time 1 --nresamples 1000"
    else
        not_measured criterion 'cargo and librust-criterion-dev are not installed'
    fi
    if command -v node >/dev/null; then
        harness Node 0.5 - 'node words.js' --parse '(?<name>\w+) (?<value>[\d.]+) (?<unit>ns)'
    else
        not_measured Node 'nodejs is not installed'
    fi
    # shellcheck disable=SC2016 # the benchmark's shell expands it
    harness pytest-benchmark 0.01 - \
        '/usr/bin/python3 -m pytest -q test_words.py --benchmark-max-time 0.1 --benchmark-json "$SWEEPDIFF_OUT"'
}

printf '\nBeside %s busy processes\n\n' "${#busy[@]}"
[[ ${1:-cpu} != cpu ]] || cpu_meter
[[ ${1:-instructions} != instructions ]] || instructions_meter
