#!/usr/bin/env bats
# Bisecting where a slowdown was taken back, and another came.

load ../../support/helpers

setup() {
    isolate
    git init -q
    # Each line of the file adds its first word to the cost.
    cat >.sweepdiff.yml <<'END'
metrics: [time_ms]
run: awk '{ sum += $1 } END { print "name,time_ms"; print "p," sum }' costs
END
    printf '%s\n' '100 base' 0 0 0 0 0 0 '0 end' >costs
    commit Start good
}

# change LINE TEXT [TAG]
change() {
    sed -i "$1s/.*/$2/" costs
    commit "Change line $1" "${@:3}"
}

# Commits that change the inputs, but not the cost.
idle() {
    local i
    for ((i = 0; i < $1; i++)); do
        echo x >>notes
        commit "Add a note"
    done
}

names() {
    expect 1 sweepdiff bisect --good good --json
    json '[.culprits[].commit] | join(" ")' "$(git rev-parse "$@" | paste -sd ' ')"
}

@test "a file that comes back as it was clears its commit" {
    idle 1
    change 1 '120 base' first
    change 1 '100 base'
    change 1 '115 base' second
    names second
    stderr_has 'only for a while'
}

@test "git revert is followed, and so is a revert of it" {
    change 2 20 first
    idle 5
    git revert --no-edit first >/dev/null
    git revert --no-edit HEAD >/dev/null
    git tag again
    idle 1
    names again
    git revert --no-edit again >/dev/null
    change 7 20 last
    names last
}

@test "an inverse patch is found among other changes, under any message" {
    change 2 '20 slow' first
    change 5 '0 other'
    idle 5
    echo y >>notes
    sed -i '8s/.*/0 edited/' costs
    change 2 0
    change 7 20 second
    idle 1
    names second
}

@test "a slowdown of another size is found where git shows nothing" {
    change 2 20 first
    idle 5
    change 4 -20
    change 7 19 second
    idle 1
    names second
}

@test "a revert clears its own commit, and no other of that size" {
    change 2 20 first
    change 5 20 stays
    idle 4
    git revert --no-edit first >/dev/null
    change 8 20 last
    names stays last
}
