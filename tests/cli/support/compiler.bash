# The cross compiler, for the tests and benchmarks of the model.

# Lets the home folder use the kernels that other tests have built.
share_builds() {
    local shared=${SWEEPDIFF_TEST_BUILDS:-$BATS_SUITE_TMPDIR}/builds
    mkdir -p "$shared" "$SWEEPDIFF_HOME"
    ln -s "$shared" "$SWEEPDIFF_HOME/builds"
}

# watch_compiler FOLDER: from here on, each call of the compiler leaves a line there.
watch_compiler() {
    COMPILER_CALLS=$1/calls
    mkdir -p "$1"
    printf '#!/bin/sh\necho "$*" >>"%s"\nexec "%s" "$@"\n' "$COMPILER_CALLS" \
        "$(command -v riscv64-unknown-elf-gcc)" >"$1/riscv64-unknown-elf-gcc"
    chmod +x "$1/riscv64-unknown-elf-gcc"
    PATH=$1:$PATH
    : >"$COMPILER_CALLS"
}

# What it has done since this was last asked: "5 kernel.c, 5 link, 5 start.c", or "nothing".
compiler_work() {
    sed -E '/^--version$/d; s|.* -c ([^ ]*/)?([^ /]*) -o.*|\2|; t; s/.*/link/' "$COMPILER_CALLS" |
        LC_ALL=C sort | uniq -c |
        awk '{ printf "%s%d %s", (NR > 1 ? ", " : ""), $1, $2 } END { print NR ? "" : "nothing" }'
    : >"$COMPILER_CALLS"
}
