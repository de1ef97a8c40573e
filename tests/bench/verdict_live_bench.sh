#!/usr/bin/env bash
# Verdicts on a real program beside busy processes, against the plain rule on the same machine.
set -euo pipefail
# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"

trials=${TRIALS:-20}
busy=()
trap 'kill "${busy[@]}" 2>/dev/null; rm -rf "$work"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=Bench,EMAIL=bench@example.invalid}
git init -q "$work/project"
cd "$work/project"

# It sorts as many arrays as the file "rounds" says.
cat >sort.c <<'END'
#include <stdio.h>
#include <stdlib.h>
static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int main(void)
{
    static int values[4000];
    int rounds = 0;
    if (scanf("%d", &rounds) != 1)
        return 1;
    while (rounds--) {
        for (int i = 0; i < 4000; i++)
            values[i] = rand() % 100000;
        qsort(values, 4000, sizeof *values, order);
    }
    return values[0] > values[1];
}
END
for version in 'base 100' 'same 100' 'slow 110'; do
    echo "${version#* } ${version% *}" >rounds
    git add -A && git commit -qm "$version" && git tag "${version% *}"
done

# Each works and rests by turns, as the jobs of a shared machine do.
for _ in $(seq $(($(nproc) + 1))); do
    (while :; do
        for ((i = RANDOM * 4; i > 0; i--)); do :; done
        sleep "0.$((RANDOM % 3))"
    done) &
    busy+=($!)
done

# tally TAG [OPTION...]: for each clock, how the point ended in how many comparisons.
tally() {
    for _ in $(seq "$trials"); do
        sweepdiff compare --build 'cc -O2 sort.c -o sort' --run './sort <rounds' --time --refresh \
            --no-trace --baseline base --current "$1" --json "${@:2}" 2>"$work/err" || (($? == 1)) ||
            fail "$(<"$work/err")"
    done | jq -rs --arg title "$*" '[.[] | .points[], .unchanged[]] as $points
        | ("wall_time", "cpu_time") as $clock | [$points[] | select(.run_type == $clock)]
        | [map(select(.status == "regression")), map(select(.decided | not)),
           map(select(.decided and .status != "regression"))]
        | "| \($title) | \($clock) | \(map(length) | join(" | ")) |"'
}

printf '\n%s comparisons a row, beside %s busy processes\n\n' "$trials" "${#busy[@]}"
printf '| Commit | Clock | Fails | Undecided | Passes |\n|---|---|--:|--:|--:|\n'
tally same
tally slow
tally same --iterations 3
tally slow --iterations 3
