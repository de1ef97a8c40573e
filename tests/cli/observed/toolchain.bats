#!/usr/bin/env bats
# Runs are reused only under the toolchain and conditions that made them; and tracing may fail.
# shellcheck disable=SC2016,SC2030,SC2031 # for sweepdiff's shell; each test has its own PATH

load ../support/observed

setup() {
    new_c_project
    costs B 130
}

# compiler FOLDER OPTION: puts a cc there.
compiler() {
    mkdir -p "$1"
    printf '#!/bin/sh\nexec /usr/bin/cc %s "$@"\n' "$2" >"$1/cc"
    chmod +x "$1/cc"
}

replays() {
    between 1 A B "$@"
    json .sweeps.measured 0
}

measures_again() {
    between 1 A B "${@:2}"
    json .sweeps.reused 0
    stderr_has "cached runs are not used" "$1"
}

@test "a compiler that is replaced, shadowed or passed over by PATH makes old runs unusable" {
    mkdir "$OUTSIDE/early"
    compiler "$OUTSIDE/bin" -O0
    PATH=$OUTSIDE/early:$OUTSIDE/bin:$PATH
    between 1 A B
    compiler "$OUTSIDE/bin" -O0
    PATH=$PATH:/nowhere replays
    compiler "$OUTSIDE/bin" -O1
    measures_again "cc' has changed"
    compiler "$OUTSIDE/early" -O2
    measures_again "cc' has changed"
    compiler "$OUTSIDE/other" -O3
    PATH=$OUTSIDE/other:$PATH measures_again "'cc' has changed"
}

@test "so does a library that the run loads" {
    library() { echo "int version = $1;" | cc -shared -fPIC -x c -o "$OUTSIDE/lib.so" -; }
    build=(--build 'cc -Iinclude -o bench src/main.c -Wl,--no-as-needed "$OUTSIDE/lib.so"')
    library 1
    between 1 A B "${build[@]}"
    replays "${build[@]}"
    library 2
    measures_again "$OUTSIDE/lib.so" "${build[@]}"
}

@test "runs of --iterations, whose toolchain is not known, do not answer a traced comparison" {
    between 1 A B --iterations 3
    replays --iterations 3
    between 1 A B
    json .sweeps.reused 0
}

@test "output that an old compiler made is not kept" {
    printf '%s\n' 'keep: [bench]' 'run: ./bench' \
        'build: test -e bench || { echo build >>"$EVENTS"; cc -Iinclude -o bench src/main.c; }' >.sweepdiff.yml
    compiler "$OUTSIDE" -O0
    PATH=$OUTSIDE:$PATH
    between 1 A B
    between 1 A B --refresh
    counted 2
    compiler "$OUTSIDE" -O1
    between 1 A B
    counted 2
}

@test "runs of a stale program do not answer once 'keep' is gone" {
    edits C docs/notes more
    sed -i 's/cc -g/test -e bench || cc -g/' .sweepdiff.yml
    echo 'keep: [bench]' >>.sweepdiff.yml
    between 0 B C --no-trace
    between 0 A B --no-trace
    sed -i /^keep/d .sweepdiff.yml
    measures_again "no 'keep'" --no-trace
}

@test "another set of processors makes old runs unusable" {
    mapfile -t cpus < <(/usr/bin/python3 -c 'import os; print(*os.sched_getaffinity(0), sep="\n")')
    ((${#cpus[@]} > 1)) || skip "there is one processor"
    expect 1 taskset -c "${cpus[0]}" sweepdiff compare --baseline A
    expect 1 taskset -c "${cpus[1]}" sweepdiff compare --baseline A --json
    json .sweeps.reused 0
    stderr_has "CPUs ${cpus[0]}," "CPUs ${cpus[1]},"
}

@test "so do another model under the same name, and another quota" {
    unshare -rm true || skip "there are no namespaces here"
    # on MODEL QUOTA
    on() {
        printf 'model name\t: Example\nmodel\t: %s\n\n' "$1" >../cpuinfo
        echo "$2 100000" >"$OUTSIDE/cpu.max"
        echo 0::/ >../cgroup
        expect 1 unshare -rm bash -ec 'mount --bind ../cpuinfo /proc/cpuinfo
            mount --bind "$OUTSIDE" /sys/fs/cgroup; mount --bind ../cgroup /proc/$$/cgroup
            exec sweepdiff compare --baseline A --iterations 1 --json'
    }
    on 1 max
    on 1 max
    json .sweeps.measured 0
    on 2 max
    json .sweeps.measured 2
    on 2 150000
    json .sweeps.measured 2
    stderr_has "a quota of 1.5"
}

@test "a build or run under LeakSanitizer is measured untraced, with one note" {
    leaky='cc -fsanitize=leak -Iinclude -o bench src/main.c'
    for step in "" "; ./bench"; do
        between 1 A B --build "$leaky$step"
        # shellcheck disable=SC2154 # set by expect
        same "$(grep -c "is not traced" <<<"$stderr")" 1
        stderr_has LeakSanitizer
    done
}

@test "so is a run that fails only when it is traced" {
    between 1 A B --run 'grep -q "^TracerPid:.0" /proc/self/status; ./bench'
    stderr_has "is not traced"
}

@test "where ptrace is not allowed, one note says so and nothing is built twice" {
    without_sanitizers
    cc -o ../forbid -x c - <<'EOF'
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_ptrace, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
    return execvp(argv[1], argv + 1);
}
EOF
    expect 1 ../forbid sweepdiff compare --baseline A
    same "$(grep -c "ptrace is not allowed" <<<"$stderr")" 1
    counted 2 10
}

@test "timed runs are never traced, and the traced one is the warm-up" {
    between 1 A B --warmup 2 --run 'grep TracerPid /proc/self/status >>"$OUTSIDE/tracers"; ./bench'
    same "$(awk '{ printf "%d", $2 != 0 }' "$OUTSIDE/tracers")" 10100000000000
}

@test "the cache knows what was observed, and does without it when it is damaged" {
    between 1 A B
    expect 0 sweepdiff cache gc
    replays
    expect 0 sweepdiff cache list --json
    json '.kinds | [.observations.count, .toolchain_lists.count]' '[3,1]'
    for file in "$SWEEPDIFF_HOME"/store/v1/{observations/*,toolchains}/*; do echo x >>"$file"; done
    expect 1 sweepdiff cache verify --json
    json '.findings | length' 4
    between 1 A B
    expect 0 sweepdiff cache verify
    expect 0 sweepdiff cache gc --runs --all
    same "$(find "$SWEEPDIFF_HOME/store" -type f)" ""
}
