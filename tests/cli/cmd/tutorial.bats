#!/usr/bin/env bats
# The tutorial, followed as a reader would.

load ../support/helpers

setup() {
    isolate
    without_sanitizers
    PAGE=$SOURCE_DIR/docs/guide/tutorial.md
}

follow() {
    /usr/bin/python3 "$SOURCE_DIR/tests/cli/cmd/tutorial.py" "$1"
}

@test "each block of the tutorial exits and prints as the page says" {
    expect 0 follow "$PAGE"
    same "$output" "$(grep -c '^```sh$' "$PAGE") blocks ran"
}

@test "a tutorial that shows another output or exit status is caught" {
    local fence='```'
    printf '%s\n' "${fence}sh" 'echo 1' "$fence" "${fence}text" 2 "$fence" >output.md
    expect 1 follow output.md
    stderr_has "prints something else"
    printf '%s\n' "${fence}sh" 'true    # exits 1' "$fence" >status.md
    expect 1 follow status.md
    stderr_has "exits 0, not 1"
}
