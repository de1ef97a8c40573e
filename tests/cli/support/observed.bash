# A C program that reports the cost that was compiled into it, for the suites on tracing.

load "${BASH_SOURCE[0]%/*}/helpers"

# Leaves the test in a repository whose commit A costs 100. Builds and runs are logged in $EVENTS.
new_c_project() {
    isolate
    export EVENTS=$BATS_TEST_TMPDIR/events OUTSIDE=$BATS_TEST_TMPDIR/outside
    : >"$EVENTS"
    mkdir "$OUTSIDE" src docs
    git init -q
    cat >src/main.c <<'EOF'
int printf(const char *, ...);
#include "cost.h"
int main(void) { return printf("marker,mean(L1_TO_L1)\np,%d\n", COST) < 0; }
EOF
    cat >.sweepdiff.yml <<'EOF'
build: echo build >>"$EVENTS"; cc -g -Ifirst -Iinclude -o bench src/*.c
run: echo run >>"$EVENTS"; ./bench
EOF
    mkdir include
    echo words >docs/notes
    costs A 100
}

# costs TAG COST
costs() {
    echo "#define COST $2" >include/cost.h
    commit "Cost $2" "$1"
}

# edits TAG FILE LINE: commits one more line.
edits() {
    mkdir -p "$(dirname "$2")"
    echo "$3" >>"$2"
    commit "Edit $2" "$1"
}

# between STATUS BASELINE CURRENT [OPTION...]
between() {
    expect "$1" sweepdiff compare --baseline "$2" --current "$3" --json "${@:4}"
}

# counted BUILDS [RUNS]: since the last call.
counted() {
    same "$(grep -c build "$EVENTS") builds" "$1 builds"
    [[ -z ${2:-} ]] || same "$(grep -c run "$EVENTS") runs" "$2 runs"
    : >"$EVENTS"
}
