# Repositories with the miniature LLK harness of fixtures/llk, and its card.
# shellcheck disable=SC2154 # bats sets $output

llk_setup() {
    isolate
    local bin=$BATS_TEST_TMPDIR/bin
    export CARD=$BATS_TEST_TMPDIR/card PATH=$bin:$PATH
    # Workers take a second to start, so only the tests about them have any.
    export SWEEPDIFF_DEVICE_LOCK=$CARD/lock PRODUCER_JOBS=0 CONSUMER_JOBS=0
    mkdir "$bin" "$CARD"
    ln -s /usr/bin/pytest "$bin/pytest"
    ln -s "$SOURCE_DIR/tests/cli/fixtures/llk/tt-smi.sh" "$bin/tt-smi"
    # shellcheck disable=SC2016 # for the script to expand
    printf '#!/bin/sh\necho hooks >>"$CARD/events"\n' >"$bin/pre-commit"
    chmod +x "$bin/pre-commit"
    echo '| 0 | Wormhole | n150 L |' >"$CARD/boards"
    git init -q
}

# kernel COST: a tile takes that many cycles, plus the OVERHEAD of tensix.h.
kernel() {
    printf '#include "tensix.h"\nOVERHEAD %s\n' "$1" >"$LLK/kernel.c"
}

# overhead FOLDER CYCLES
overhead() {
    mkdir -p "$1"
    echo "#define OVERHEAD $2" >"$1/tensix.h"
}

traits() {
    echo "$*" >"$LLK/tests/traits"
}

harness() {
    mkdir -p "$LLK"
    cp -r "$SOURCE_DIR/tests/cli/fixtures/llk/tests" "$LLK"
    printf 'sfpi/\nhw_specific/\n' >.gitignore
    echo "sfpi_version='7.1.0'" >"$LLK/tests/sfpi-version"
    mkdir -p "$LLK/tests/sfpi/compiler/bin"
    ln -s "$(command -v cc)" "$LLK/tests/sfpi/compiler/bin/riscv-tt-elf-g++"
    echo 7.1.0 >"$LLK/tests/sfpi/sfpi.version"
    traits "$@"
    kernel 90
}

# Each commits, as `old`, a harness with the traits given and a kernel of 100 cycles a tile.
tt_metal() {
    LLK=tt_metal/tt-llk
    harness "$@"
    overhead tt_metal/hw/inc 10
    mkdir -p tt_metal/hostdevcommon ttnn/cpp/ttnn/operations/experimental models
    touch tt_metal/hostdevcommon/a.h ttnn/cpp/ttnn/operations/experimental/b.h models/c.py
    commit "Add the harness" old
}

tt_llk() {
    LLK=.
    harness ignores-runner-temp "$@"
    overhead tests/hw_specific/wormhole/inc 10
    commit "Add the harness" old
}

slow_down() {
    kernel 140
    commit "Take 150 cycles a tile"
}

# compare STATUS [ARGUMENT...]: perf_add from `old` to HEAD, one run a side unless told otherwise.
compare() {
    expect "$1" sweepdiff compare wormhole perf_add --baseline old --iterations 1 --json "${@:2}"
}

# The last comparison's L1_TO_L1 points as baseline>current, in ascending order.
cycles_are() {
    local report
    report=$(jq -r .report <<<"$output")
    same "$(awk -F, '$2 == "L1_TO_L1" { print $4 + 0 ">" $3 + 0 }' "${report%.md}.points.csv" |
        sort -n | xargs)" "$1"
}

# For suites that start pytest often: it loads no plugin that the harness does not need.
llk_quick_setup() {
    llk_setup
    export PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTEST_PLUGINS=xdist.plugin
    export PYTEST_ADDOPTS='--assert=plain -p no:cacheprovider'
}

# module NAME [PATH]: copies one of fixtures/llk/modules into the harness.
module() {
    install -D -m 644 "$SOURCE_DIR/tests/cli/fixtures/llk/modules/$1.py" \
        "$LLK/tests/python_tests/${2:-$1}.py"
}

# share_a_kernel NAME: of that module's cases, the producer keeps only the first.
share_a_kernel() {
    sed -i 's/^@pytest.mark.perf/&\n@pytest.mark.runtime_axes/' "$LLK/tests/python_tests/$1.py"
}

# The variants that each run had, by their tiles: "123 123 2 2".
runs_were() {
    same "$(awk '{ runs[$1] = runs[$1] $2; last = $1 }
        END { for (i = 1; i <= last; i++) print runs[i] }' "$CARD/cases" | xargs)" "$1"
}
