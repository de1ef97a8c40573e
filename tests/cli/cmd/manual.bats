#!/usr/bin/env bats
# The manual: its commands run as they are written, and its links lead somewhere.

load ../support/helpers

setup() {
    isolate
}

# manual WHAT PAGE...: see manual.py.
manual() {
    (cd "$SOURCE_DIR" && /usr/bin/python3 tests/cli/cmd/manual.py "$@")
}

pages() {
    (cd "$SOURCE_DIR" && find README.md docs -name "*.md" | LC_ALL=C sort)
}

# block PAGE LANGUAGE: the lines of that page's code blocks in that language.
block() {
    sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$SOURCE_DIR/$1"
}

# A project whose benchmark slows down at each commit from v1.0 to the branch, and in the checkout.
slowing_project() {
    git init -q
    mkdir src
    printf 'bench: src/bench.c\n\tcc -o bench src/bench.c\n' >Makefile
    cost() {
        printf '#include <stdio.h>\nint main(void) { puts("marker,mean(X)\\nsort,%s"); }\n' "$1" >src/bench.c
    }
    cost 100 && commit "Start" v1.0
    cost 200 && commit "Slow down"
    git checkout -qb feature
    cost 300 && commit "Slow down again"
    cost 400
}

# The tests and files that the examples name. The sweeps are cut down to a few variants.
examples_project() {
    expect 0 sweepdiff init --out-dir .
    rm -r sweeps/perf_{datacopy,sfpu_unary}
    sed -i -e 's/^run_types:.*/run_types: [L1_TO_L1]/' -e 's/^\(  formats.input_A: \[\w*\).*/\1, MxFp8R]/' \
        -e '/^    - \[DestAccumulation\.\(Yes\|No, [23]\)/d' sweeps/*/sweep.yml
    echo 'tests: {bench: {paths: [Makefile, src], build: make, run: ./bench}}' >.sweepdiff.yml
    slowing_project
    git init -q --bare ../origin.git
    git remote add origin ../origin.git
    local side
    for side in old new; do
        echo '{"results": [{"command": "sort", "mean": 1, "median": 1, "times": [1]}],
               "tests": [{"id": "sort", "elapsed": 1000}]}' >$side.json
        block docs/reference/formats.md csv | grep -A 1 hit_rate >$side.csv
        echo 'sort: 1.5 ms' >$side.log
        install -D $side.json archive/$side/result.json
    done
    PERF_RUN_TAG=before expect 0 sweepdiff sweep blackhole perf_matmul
}

@test "every relative link and anchor leads somewhere, and the README lists every page" {
    without_sanitizers
    local page
    # shellcheck disable=SC2046 # one word a page
    same "$(manual links $(pages) CHANGELOG.md)" ""
    for page in $(pages | grep docs/); do
        grep -qF "]($page)" "$SOURCE_DIR/README.md" || fail "the README does not link $page"
    done
    printf '# A, b\n[1](#a-b) [2](#c) [3](d.md) [4](page.md#a-b)\n' >page.md
    same "$(manual links "$PWD/page.md" | cut -d ' ' -f 2 | paste -s)" $'#c\td.md'
}

@test "every page that the source cites exists" {
    without_sanitizers
    local page cited
    cited=$(cd "$SOURCE_DIR" && grep -rhoIE 'docs/[A-Za-z/-]+\.md' .ci cache cmd dev lib sweeps tests | sort -u)
    (($(wc -l <<<"$cited") > 10))
    for page in $cited; do
        [[ -f $SOURCE_DIR/$page ]] || fail "the source cites $page"
    done
}

@test "every command that the manual mentions has the flags that it is given" {
    without_sanitizers
    local command commands
    # shellcheck disable=SC2046 # one word a page
    commands=$(manual mentions $(pages))
    (($(wc -l <<<"$commands") > 40))
    while read -r command; do
        eval "$command --help" >/dev/null || fail "in the manual: $command"
    done <<<"$commands"
}

@test "the examples that need a card or a cluster get as far as the repository" {
    local command commands
    mapfile -t commands < <(manual examples docs/{tenstorrent/llk,tenstorrent/llk-on-model,guide/slurm}.md)
    ((${#commands[@]} >= 6))
    for command in "${commands[@]}"; do
        GIT_CEILING_DIRECTORIES=$BATS_TEST_TMPDIR expect 2 bash -c "$command"
        stderr_has "is not in a git repository"
    done
}

@test "each command of the page on benchmarks gives a verdict" {
    slowing_project
    block docs/guide/benchmarks.md yaml >.sweepdiff.yml
    local command commands
    mapfile -t commands < <(manual examples docs/guide/benchmarks.md)
    ((${#commands[@]} >= 6))
    for command in "${commands[@]}"; do
        run --separate-stderr bash -c "$command"
        # The time that so short a program takes is not ours to foretell.
        [[ $command == *--time* && $status == 0 ]] || same "$status" 1
    done
}

@test "the examples of every other page run to an answer" {
    without_sanitizers
    examples_project
    local command commands
    # shellcheck disable=SC2046 # one word a page
    mapfile -t commands < <(manual examples $(pages | grep -v 'llk\|slurm\|benchmarks\|tutorial'))
    ((${#commands[@]} >= 20))
    for command in "${commands[@]}"; do
        # It has its own tests, and takes longer than all the rest.
        [[ $command != "sweepdiff demo"* ]] || continue
        # This one is for a project without tests of its own; drivers/detect/ tries it.
        [[ $command != "sweepdiff compare  "*"#"* ]] || continue
        run --separate-stderr bash -c "$command"
        ((status < 2)) || fail "exit $status from: $command"
    done
}

@test "the example configuration is valid" {
    git init -q
    block docs/reference/configuration.md yaml >.sweepdiff.yml
    expect 0 sweepdiff list
    stdout_has "bench/sort"
}
