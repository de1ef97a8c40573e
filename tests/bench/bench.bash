# What the shell benchmarks share. Sourcing it gives $work, a scratch folder that goes at exit, and
# points sweepdiff's home folder into it.
#
#   sample ours sweepdiff diff a b     one run, kept under the name "ours"
#   seconds ours; mebibytes ours       the medians of that name's runs
#   figure 'sweepdiff' "$(cost ours)"
#   goal 'times as fast as the peer' "$(ratio "$(seconds peer)" "$(seconds ours)")" least 3
#
# Take the samples of two rivals in turn, so that a change in the machine's load falls on both.
# A missed goal is printed and is no failure; a wrong answer or a failed command is.

export LC_ALL=C.UTF-8
bench_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/samples"
export SWEEPDIFF_HOME=$work/home

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# skip REASON: ends a benchmark that cannot run here.
skip() {
    echo "skipped: $*"
    exit 0
}

# Sets RELEASED to the program of release 0.2.0, built from git, unless it names one already. Fails
# in a clone that lacks that commit.
find_released() {
    [[ -z ${RELEASED:-} ]] || return 0
    mkdir "$work/released"
    git -C "$bench_dir/../.." archive eefcf84 | tar -xC "$work/released" || return 1
    cmake -S "$work/released" -B "$work/released/build" -G Ninja >/dev/null || fail "cannot configure 0.2.0"
    ninja -C "$work/released/build" sweepdiff >/dev/null || fail "cannot build 0.2.0"
    RELEASED=$work/released/build/sweepdiff
}

# expect WHAT ACTUAL WANTED
expect() {
    [[ $2 == "$3" ]] || fail "$1 is '$2', not '$3'"
}

# sample [--status N] NAME COMMAND...: runs a program, which must exit with N (default 0), and keeps
# its elapsed time and peak memory. Its stdout is left in $work/NAME.out. GNU time stands between,
# which adds about a millisecond: use sample_brief for anything that short.
sample() {
    local wanted=0
    [[ $1 != --status ]] || { wanted=$2 && shift 2; }
    sample_time --status "$wanted" "$1" /usr/bin/time -q -a -o "$work/samples/$1.kib" -f %M "${@:2}"
}

# sample_time [--status N] NAME COMMAND...: the same without the memory; COMMAND may be a function.
sample_time() {
    local wanted=0 status=0 start end
    [[ $1 != --status ]] || { wanted=$2 && shift 2; }
    start=$EPOCHREALTIME
    "${@:2}" >"$work/$1.out" 2>"$work/$1.err" || status=$?
    end=$EPOCHREALTIME
    if ((status != wanted)); then
        cat "$work/$1.err" >&2
        fail "'${*:2}' exited with $status, not $wanted"
    fi
    echo $((${end/./} - ${start/./})) >>"$work/samples/$1.us"
}

# sample_brief NAME COMMAND...: twenty samples of a program that takes milliseconds. A shell's own
# fork would be half of such a time, so hyperfine starts it.
sample_brief() {
    local words=("${@:2}")
    hyperfine -N --warmup 2 --runs 20 --style none --output "$work/$1.out" \
        --export-json "$work/$1.times" "${words[*]@Q}" 2>"$work/$1.err" || fail "'${words[*]}' failed"
    jq '.results[0].times[] * 1e6' "$work/$1.times" >>"$work/samples/$1.us"
}

# median FILE DIVISOR: of a file with one number a line.
median() {
    sort -g "$1" | awk -v divisor="$2" '{ at[NR] = $1 }
        END { printf "%.6f\n", (at[int((NR + 1) / 2)] + at[int(NR / 2) + 1]) / 2 / divisor }'
}

seconds() {
    median "$work/samples/$1.us" 1000000
}

mebibytes() {
    median "$work/samples/$1.kib" 1024
}

# ratio A B: A over B.
ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN { printf "%.6f\n", a / b }'
}

# cost NAME: "1.23 s, 456 MiB" or "4.5 ms".
cost() {
    awk -v s="$(seconds "$1")" \
        'BEGIN { if (s < 0.1) printf "%.1f ms", s * 1000; else printf "%.2f s", s }'
    [[ ! -e $work/samples/$1.kib ]] || printf ', %.0f MiB' "$(mebibytes "$1")"
    echo
}

# figure WHAT TEXT
figure() {
    printf '%-60s %s\n' "$1" "$2"
}

# goal WHAT NUMBER least|most BOUND
goal() {
    [[ $3 == least || $3 == most ]] || fail "a goal is 'least' or 'most', not '$3'"
    figure "$1" "$(awk -v number="$2" -v way="$3" -v bound="$4" 'BEGIN {
        holds = way == "least" ? number + 0 >= bound + 0 : number + 0 <= bound + 0
        printf "%.2f, goal at %s %s: %s", number, way, bound, holds ? "holds" : "MISSES" }')"
}

# not_measured WHAT REASON
not_measured() {
    figure "$1" "not measured: $2"
}
