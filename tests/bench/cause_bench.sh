#!/usr/bin/env bash
# How often the function with a planted slowdown is the first cause, and what explaining costs.
# Each case is another program, slowdown and way of timing it. Only those that measure 5 to 30%
# count, and it goes on until each meter has 30. CASES=4 takes fewer, and FIRST=10 starts later.
set -euo pipefail
# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"

cases=${CASES:-30}
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=Bench,EMAIL=bench@example.invalid}

# program CASE EXTRA: C source in which, unless EXTRA is 0, one function takes that many more steps,
# every line has moved, and two other functions have harmless edits. The last line names
# that function. With an argument, the program fills a fixed time and prints the time of one round.
program() {
    awk -v n="$1" -v extra="$2" 'BEGIN {
        # Flat over 40 or 12 functions, skewed over 12, or nearly all in one of 4.
        split("40 12 40 12 4", sizes); split("0 1.5 0 0 4", skews)
        count = sizes[n % 5 + 1]
        for (f = 0; f < count; f++) sum += weight[f] = 1 / (f + 1) ^ skews[n % 5 + 1]
        culprit = n * 7 % count
        planted = extra > 0
        step[0] = "x = x * x + %d;"
        step[1] = "x += table[(x >> 7) %% 4096] + %d;"
        step[2] = "x = (x ^ x >> 9) + (x << 3) + %d;"
        if (planted) print "/* Every line moves. */\n\n"
        print "#include <stdio.h>\n#include <time.h>\nunsigned table[4096];"
        for (f = 0; f < count; f++) {
            rounds = int(8000 * weight[f] / sum)
            is_slow = planted && f == culprit
            print f % 2 ? "static inline __attribute__((always_inline))" : "__attribute__((noinline))"
            printf "unsigned part%d(unsigned x)\n{\n", f
            if (planted && (f == (culprit + 1) % count || f == (culprit + 3) % count)) print "    x ^= 1;"
            # A longer loop, a second loop, or a loop around a call.
            printf "    int rounds = %d;\n", rounds + (is_slow && n % 3 == 0 ? extra : 0)
            printf "    for (int i = 0; i < rounds; i++)\n        " step[f % 3] "\n", f
            if (is_slow && n % 3 == 1) printf "    for (int i = 0; i < %d; i++) " step[f % 3] "\n", extra, f
            if (is_slow && n % 3 == 2) printf "    for (int i = 0; i < %d; i++) x = mix(x);\n", extra / 20
            print "    return x;\n}"
        }
        print "static double now(void) { struct timespec t; clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);"
        print "    return t.tv_sec * 1e3 + t.tv_nsec / 1e6; }"
        print "int main(int argc, char **argv)\n{\n    unsigned x = argc, rounds = 0;"
        print "    for (int i = 0; i < 4096; i++) table[i] = i * 2654435761u;\n    double start = now();"
        print "    while (argc > 1 ? rounds % 64 || now() - start < 60 : rounds < 3000) {"
        for (f = 0; f < count; f++) printf "        x = part%d(x);\n", f
        print "        rounds++;\n    }"
        print "    printf(\"name,cpu_time (ms)\\nround,%f\\n\", (now() - start) / rounds);"
        print "    return x == 7 && !argv;\n}"
        printf "/* part%d */\n", culprit
    }'
}

# make_case CASE EXTRA
make_case() {
    cd "$work" && rm -rf project && git init -q project && cd project
    echo 'static unsigned mix(unsigned x) { for (int i = 0; i < 20; i++) x = x * x + 1; return x; }' >mix.h
    program "$1" 0 >work.c && git add -A && git commit -qm base
    program "$1" "$2" >work.c && git commit -qam slow
}

# compare METER CASE [OPTION...]: prints the slowdown in percent, and leaves $work/json.
compare() {
    local timing=(--run ./work --time)
    (($2 % 2 == 0)) || timing=(--run './work fixed-time' --metric 'cpu_time (ms)')
    rm -rf "$SWEEPDIFF_HOME"
    sweepdiff compare --baseline HEAD~1 --build 'cc -O2 -g -include mix.h work.c -o work' \
        "${timing[@]}" --meter "$1" --threshold 1% --min-delta 0ms --out-dir "$work/out" --json \
        "${@:3}" >"$work/json" 2>"$work/err" || (($? == 1)) || fail "$(cat "$work/err")"
    jq '[.points[], .unchanged[] | select(.run_type | test("^(cpu_time|instructions)"))][0].delta_pct' "$work/json"
}

# try METER CASE: if the slowdown is in range, appends "right", "wrong", "none" or "passed" to
# $work/METER, and the seconds from the last timed run to the report to $work/METER.seconds.
try() {
    local size outcome
    # A step costs more in some programs and under some meters, so a trial finds how many to plant.
    make_case "$2" 1600
    size=$(compare "$1" "$2" --iterations 1)
    make_case "$2" "$(awk -v size="$size" -v n="$2" \
        'BEGIN { print int(1600 * (6 + 22 * (n * 11 % 30) / 29) / (size > 4 ? size : 4)) }')"
    size=$(compare "$1" "$2")
    if awk -v size="$size" 'BEGIN { exit size >= 5 && size <= 30 }'; then
        printf 'case %d, %s: %+.1f%%, which does not count\n' "$2" "$1" "$size"
        return 0
    fi
    outcome=$(jq -r --arg wanted "$(tail -1 work.c | tr -d '/* ')" '
        if .verdict != "regression" then "passed" elif .causes == [] then "none"
        elif .causes[0].function == $wanted then "right" else "wrong" end' "$work/json")
    echo "$outcome" >>"$work/$1"
    echo "$size" >>"$work/$1.sizes"
    printf 'case %d, %s: %+.1f%%, %s %s\n' "$2" "$1" "$size" "$outcome" "$(jq -c '[.causes[].function]' "$work/json")"
    [[ $outcome != passed ]] || return 0
    date -r "$work/out/regression_report.verdict.json" +%s.%N |
        awk -v end="$(stat -c %.9Y "$SWEEPDIFF_HOME"/store/v1/comparisons/*/record)" \
            '{ print $1 - end }' >>"$work/$1.seconds"
    # Explaining may take ten seconds, or four runs if that is more.
    grep -rah '^seconds ' "$SWEEPDIFF_HOME"/store/v1/runs | awk -v took="$(tail -1 "$work/$1.seconds")" \
        '{ sum += $2 } END { four = 4 * sum / NR; print took / (four > 10 ? four : 10) }' >>"$work/$1.cost"
}

for meter in cpu instructions; do
    : >"$work/$meter"
    for ((n = ${FIRST:-0}, last = n + 2 * cases; n < last && $(wc -l <"$work/$meter") < cases; n++)); do
        try "$meter" "$n"
    done
done

# report METER HOW GOAL
report() {
    local count
    count=$(wc -l <"$work/$1")
    ((count > 0)) || fail "no slowdown measured 5 to 30% under the meter $1"
    goal "$2: slowdowns of 5 to 30%" "$count" least 30
    figure "$2: their sizes" "$(sort -g "$work/$1.sizes" | sed -n '1p;$p' | xargs printf '%.1f%% to %.1f%%')"
    goal "$2: right function first, % of $count" "$(ratio $((100 * $(grep -c right "$work/$1" || true))) "$count")" least "$3"
    figure "$2: median seconds to explain" "$(printf %.1f "$(median "$work/$1.seconds" 1)")"
    figure "$2: most seconds to explain" "$(sort -g "$work/$1.seconds" | tail -1 | xargs printf %.1f)"
    goal "$2: most time, over 10 s or four runs" "$(sort -g "$work/$1.cost" | tail -1)" most 1
}
report cpu sampling 90
report instructions counting 100
