#!/usr/bin/env bats
# The commands of the manual, run as they are written.

load helpers

# block PAGE LANGUAGE: the lines of that page's code blocks in that language.
block() {
    sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$SOURCE_DIR/$1"
}

@test "each command of the page on benchmarks gives a verdict" {
    isolate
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
    block docs/benchmarks.md yaml >.sweepdiff.yml

    mapfile -t commands < <(block docs/benchmarks.md sh)
    ((${#commands[@]} >= 6))
    for command in "${commands[@]}"; do
        run --separate-stderr bash -c "$command"
        # The time that so short a program takes is not ours to foretell.
        [[ $command == *--time* && $status == 0 ]] || same "$status" 1
    done
}

@test "the example configuration is valid" {
    isolate
    git init -q
    block docs/configuration.md yaml >.sweepdiff.yml
    expect 0 sweepdiff list
    stdout_has "bench/sort"
}
