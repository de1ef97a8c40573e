#!/usr/bin/env bats
# Comparisons in clones of every kind. tests/unit/repo/shapes_test.c holds each against git itself.

load ../support/helpers

setup() {
    isolate
    git config --global protocol.file.allow always
    git config --global uploadpack.allowFilter true
    git config --global maintenance.auto false
}

# result CYCLES [FILE]: what the benchmark, which is `cat`, will report.
result() {
    local file=${2:-bench/result.csv}
    mkdir -p "$(dirname "$file")"
    printf 'marker,mean(L1_TO_L1)\nloop,%s\n' "$1" >"$file"
}

# Makes the repository origin, whose branch topic is slower than the commit at which it left main.
# The tip of main is slower still, so a wrong baseline shows as an improvement.
make_origin() {
    git init -q "$@" origin
    cd origin || return
    echo text >notes
    result 900 && commit first
    result 100 && commit fork
    git branch topic
    result 900 && commit later
    git checkout -q topic
    result 200 && commit slower
    cd ..
}

clone() {
    git clone -q "$@" "file://$PWD/origin" user
    cd user || return
}

compare() {
    sweepdiff compare --run 'cat bench/result.csv' --paths bench --iterations 1 "$@"
}

# catches FOLDER [OPTION...]: the slowdown from 100 to 200 is found, and FOLDER is untouched.
catches() {
    local before
    before=$(fingerprint "$1")
    expect 1 compare "${@:2}"
    stdout_has '+100.0'
    same "$(fingerprint "$1")" "$before"
}

@test "partial, sparse, bare and shallow clones give the same verdict" {
    make_origin
    local options
    for options in --filter=blob:none --filter=tree:0 --sparse --bare '--depth=2 --no-single-branch'; do
        # shellcheck disable=SC2086 # several words
        clone $options
        catches .
        cd .. && rm -rf user "$SWEEPDIFF_HOME"
    done
}

@test "a SHA-256 repository is measured from a subfolder of a linked worktree" {
    make_origin --object-format=sha256
    git -C origin worktree add -q --detach ../linked
    cd linked/bench
    catches ../..
}

@test "a shallow clone names itself and the fetch command, which then works" {
    make_origin
    git -C origin checkout -q main
    clone --depth=1 --branch=topic
    expect 2 compare
    stderr_has 'shallow clone' 'git fetch --deepen=50 origin main:refs/remotes/origin/main'
    git fetch -q --depth=1 origin main:refs/remotes/origin/main
    expect 2 compare
    stderr_has 'shallow clone' 'git fetch --deepen=50'
    git fetch -q --deepen=50
    catches .
}

@test "a shallow clone of the main branch names itself too" {
    make_origin
    git -C origin checkout -q main
    clone --depth=1
    expect 2 compare
    stderr_has 'shallow clone' 'git fetch --deepen=1'
}

@test "a CI checkout without origin/main says how to get a baseline" {
    make_origin
    git init -q user && cd user
    git remote add origin "file://$PWD/../origin"
    git fetch -q origin topic && git checkout -q FETCH_HEAD
    expect 2 compare
    stderr_has --baseline 'git fetch origin main:refs/remotes/origin/main'
    catches . --baseline HEAD~1
}

@test "commits that differ only in a submodule's revision each get their own" {
    git init -q library && cd library
    result 100 result.csv && commit fast fast
    result 200 result.csv && commit slow slow
    git init -q ../user && cd ../user
    git submodule -q add ../library bench
    git -C bench checkout -q fast && commit old
    git -C bench checkout -q slow && commit new
    catches . --baseline HEAD~1 --build 'git submodule update --init && git diff --quiet HEAD'

    git clone -q . ../without && cd ../without
    expect 2 compare --baseline HEAD~1 --refresh
    stderr_has "submodule 'bench'" 'git submodule update --init'
}

@test "LFS files are measured, not their pointers, without a remote" {
    git lfs install --skip-repo
    git init -q user && cd user
    git lfs track '*.csv'
    result 100 && commit fast
    result 200 && commit slow
    catches . --baseline HEAD~1
    result 400
    catches . --baseline HEAD --dirty
}

@test "in a commit hook, builds see their own commit and the index is untouched" {
    make_origin
    git -C origin worktree add -q --detach ../linked
    cat >origin/.git/hooks/pre-commit <<EOF
#!/bin/sh
before=\$(cksum <"\$GIT_INDEX_FILE")
sweepdiff compare --run 'cat bench/result.csv' --iterations 1 \
    --build 'git log -1 --format=%s >>"$PWD/built"; touch stray; git add -A'
test \$? = 1 && test "\$before" = "\$(cksum <"\$GIT_INDEX_FILE")"
EOF
    chmod +x origin/.git/hooks/pre-commit
    echo more >>linked/notes
    expect 0 git -C linked commit -qam notes
    same "$(sort built | xargs)" 'fork slower'
    same "$(git -C linked show --name-only --format=)" notes
}

@test "--dirty in a sparse checkout measures new files and keeps absent ones" {
    make_origin
    clone --sparse
    echo 'sed s/200/400/ bench/result.csv' >slow.sh
    local before
    before=$(fingerprint .)
    expect 1 sweepdiff compare --baseline HEAD --dirty --iterations 1 \
        --run 'if test -e slow.sh; then sh slow.sh; else cat bench/result.csv; fi'
    stdout_has '+100.0'
    same "$(fingerprint .)" "$before"
}

@test "a home folder and a pool inside the checkout are not taken for edits" {
    make_origin
    cd origin
    result 400
    local options=(--baseline HEAD --dirty --iterations 1 --run 'cat bench/result.csv' --json)
    export SWEEPDIFF_HOME='.cache/a:"b c' WORK_ROOT=pool
    expect 1 sweepdiff compare "${options[@]}"
    expect 1 sweepdiff compare "${options[@]}"
    json .sweeps.measured 0
}

@test "a path that matches nothing is an error that names it" {
    make_origin
    clone
    expect 2 sweepdiff compare --run true --paths bench,scr
    stderr_has "'scr'"
}

@test "git gc between comparisons does not break the pool" {
    make_origin
    clone
    catches .
    git gc -q --prune=now
    catches . --refresh --build 'git fsck && git describe --always --dirty'
}
