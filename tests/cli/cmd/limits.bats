#!/usr/bin/env bats
# A refusal at a limit, as the user meets it. tests/unit/base/limits_test.c has the exact bounds.

load ../support/helpers

setup() {
    isolate
    printf 'marker,mean(X)\nsort,100\n' >good.csv
}

@test "a file past the limit gives no verdict, alone or in a folder" {
    mkdir runs
    cp good.csv runs/
    seq 5000 >runs/huge.csv
    truncate -s $((2048 * 1024 * 1024 + 1)) runs/huge.csv
    for side in runs/huge.csv runs; do
        expect 2 sweepdiff diff good.csv "$side"
        stderr_has "huge.csv" "larger than the limit of 2048 MiB" "next:"
    done
}

@test "aliases that multiply are refused at the line that passes the limit" {
    echo 'a0: &a0 [x, x, x, x, x, x, x, x, x, x]' >config.yml
    for level in $(seq 12); do
        echo "a$level: &a$level [$(printf "*a$((level - 1)), %.0s" {1..10})]" >>config.yml
    done
    expect 2 sweepdiff diff good.csv good.csv --config config.yml
    stderr_has "config.yml" "line 6:" "limit of 200000 values" "next:"
}

@test "the manual gives each limit's figure" {
    local count=0 name figure
    while read -r name _ figure; do
        figure=$(sed -E ':a; s/([0-9])([0-9]{3})($|,)/\1,\2\3/; ta' <<<"${figure%,}")
        [[ $name != *_MIB ]] || figure+=" MiB"
        [[ $name != *_MILLION_* ]] || figure+=" million"
        grep -qF "| $figure" "$SOURCE_DIR/docs/reference/limits.md" || fail "$name is $figure"
        count=$((count + 1))
    done < <(grep '^ *LIMIT_' "$SOURCE_DIR/lib/base/limits.h")
    same "$(grep -cE '^\| [^|]+ \| [0-9][0-9,]*( MiB| million steps)? \|' "$SOURCE_DIR/docs/reference/limits.md")" $count
}
