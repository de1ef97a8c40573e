# Programs with a planted slowdown, for the tests of causes. Load helpers first.
# shellcheck disable=SC2034 # the suites use them

C_BUILD='cc -O2 -g lib/work.c -o work'
C_PLANT='for (int i = 0; i < 1000; i++) x = x * x + 5; /* planted */'
# shellcheck disable=SC2016 # for the benchmark's shell
IS_PROFILED='[[ ${GOFLAGS:-} == *toolexec* ]]'

need_sampling() {
    /usr/bin/python3 - <<'END' || skip "this system does not allow sampling"
import ctypes, platform, struct, sys
number = {"x86_64": 298, "aarch64": 241}[platform.machine()]
event = struct.pack("IIQQQQQ", 1, 64, 0, 0, 0, 0, 0b1100001).ljust(64, b"\0")
sys.exit(ctypes.CDLL(None).syscall(number, event, 0, -1, -1, 0) < 0)
END
}

# The file "cost" is the time that `explain` has the benchmark report.
commit_base() {
    echo 100 >cost
    commit "Add a benchmark" base
}

commit_slower() {
    echo 200 >cost
    commit "Slow it down" slow
}

# c_program [ROUNDS]
c_program() {
    mkdir lib
    cat >lib/work.c <<'END'
#include <string.h>
char room[1 << 17];

static inline __attribute__((always_inline)) unsigned stir(unsigned x)
{
    for (int i = 0; i < 500; i++) x = x * x + 1;
    /* here */
    return x;
}

__attribute__((noinline)) unsigned stirs(unsigned x) { return stir(x) + 1; }

__attribute__((noinline)) unsigned shakes(unsigned x)
{
    for (int i = 0; i < 500; i++) x = x * x + 3;
    /* library */
    return x;
}

int main(int count, char **words)
{
    unsigned x = (unsigned)count;
    for (int i = 0; i < 30000; i++)
        x = shakes(stirs(x));
    return x == 7 && !words;
}
END
    sed -i "s/30000/${1:-20000}/" lib/work.c
    commit_base
}

# plant FILE STATEMENT: commits it in the place of the comment "here", and moves every line down.
plant() {
    sed -i -e "s|/\* here \*/|$2 /* planted */|" -e "s|# here|$2|" -e '1s/^/\n\n/' "$1"
    commit_slower
}

slow_down() {
    plant "$1" "${C_PLANT% /\* planted*}"
}

planted_line() {
    grep -n planted "$1" | cut -d: -f1
}

# reporting COMMAND: a benchmark that runs it, counts the run, and prints a time with some noise.
reporting() {
    # shellcheck disable=SC2016 # for the benchmark's shell
    printf '{ %s; } >/dev/null; echo >>%q; echo "name,%s"; echo "%s,$(<cost).$(wc -l <%q)1"; echo steady,1' \
        "$1" "$BATS_TEST_TMPDIR/runs" "${METRIC:-time (ms)}" "${MARKER:-work}" "$BATS_TEST_TMPDIR/runs"
}

# explain BUILD COMMAND [OPTION...]
explain() {
    expect 1 sweepdiff compare --baseline base --build "$1" --run "$(reporting "$2")" \
        --metric "${METRIC:-time (ms)}" --no-trace --json "${@:3}"
}

first_cause_is() {
    json '.causes[0] | [.function, .file, .line]' "[\"$1\",\"$2\",$(planted_line "$2")]"
}
