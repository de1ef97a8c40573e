#!/usr/bin/env bash
# What tracing costs a C build, and what it saves `history`. The build is of part of sweepdiff's own
# source. RELEASED may name the program of release 0.2.0, which is otherwise built from git.
set -euo pipefail

# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_NAME=T \
    GIT_{AUTHOR,COMMITTER}_EMAIL=t@example.invalid

commit() {
    git add -A
    git commit -qm "$1"
}

# project NAME SOURCE...: a repository whose Makefile compiles those files and a benchmark.
project() {
    git init -q -b main "$work/$1"
    cd "$work/$1"
    cp -r "$source_dir/lib" .
    cat >main.c <<'EOF'
#include <stdio.h>
#include "cost.h"
int main(void) { return printf("name,time_ms\nsort,%d\n", COST) < 0; }
EOF
    # shellcheck disable=SC2016 # for make
    printf '%s\n' 'CFLAGS = -O2 -g -D_GNU_SOURCE -Ilib' \
        "all: main \$(patsubst %.c,%.o,\$(wildcard ${*:2}))" >Makefile
    printf '%s\n' "build: make -j$(nproc)" 'run: ./main' 'metrics: [time_ms]' >.sweepdiff.yml
    echo '#define COST 1000' >cost.h
    echo 0 >NEWS
    commit Start
}

project large 'lib/base/*.c lib/results/*.c'
echo '#define COST 1200' >cost.h
commit Slow
for _ in 1 2 3; do
    for name in traced untraced; do
        rm -rf "$SWEEPDIFF_HOME"
        flags=()
        [[ $name == traced ]] || flags=(--no-trace)
        sample_time --status 1 $name sweepdiff compare --baseline HEAD~ "${flags[@]}"
    done
    ! grep 'is not traced' "$work/traced.err" || skip "tracing is not allowed here"
done
figure 'a comparison with two C builds, untraced' "$(cost untraced)"
figure 'the same, traced' "$(cost traced)"
goal '  traced against untraced' "$(ratio "$(seconds traced)" "$(seconds untraced)")" most 1.25

if ! find_released; then
    not_measured 'history against 0.2.0' 'this clone lacks that release'
    exit 0
fi

# Every twentieth commit changes the code, and three of those by enough to be found.
project small lib/base/text.c lib/base/strlist.c lib/base/fs.c
cost=1000
for ((i = 1; i <= 200; i++)); do
    echo "$i" >NEWS
    ((i % 20)) || cost=$((i % 60 ? cost + 1 : cost * 6 / 5))
    echo "#define COST $cost" >cost.h
    commit "Change $i"
done
for name in ours released; do
    rm -rf "$SWEEPDIFF_HOME"
    program=sweepdiff
    [[ $name == ours ]] || program=$RELEASED
    sample_time --status 1 $name "$program" history --range HEAD~200..HEAD --json
    expect "what $name found" \
        "$(jq -c '[.changes[] | [.subject, .kind]] + .creep' "$work/$name.out")" \
        '[["Change 60","regression"],["Change 120","regression"],["Change 180","regression"]]'
done
figure 'history of 200 commits, of which 10 change the code' "$(cost ours)"
figure 'the same with 0.2.0' "$(cost released)"
goal '  times as fast as 0.2.0' "$(ratio "$(seconds released)" "$(seconds ours)")" least 10
