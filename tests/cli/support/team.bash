# The small project, with a bare repository as its origin and teammates who have clones of it.

load "${BASH_SOURCE[0]%/*}/history"

STORE_REF=refs/sweepdiff/v1

# Publishes the project as it is. Its own checkout and home folder are those of "first".
new_team() {
    TEAM=$BATS_TEST_TMPDIR/team
    BARE=$TEAM/origin.git
    git clone -q --bare . "$BARE"
    git remote add origin "$BARE"
    mkdir "$TEAM/first"
    ln -s "$PWD" "$TEAM/first/clone"
    as first
}

# as NAME: from here on, the test is in that teammate's clone and home folder.
as() {
    [[ -e $TEAM/$1/clone ]] || git clone -q "$BARE" "$TEAM/$1/clone"
    cd -P "$TEAM/$1/clone" || return
    export SWEEPDIFF_HOME=$TEAM/$1/home
}

# share pull|push|prune [OPTION...]: with origin, leaving the JSON.
share() {
    expect 0 sweepdiff cache "$1" origin --json "${@:2}"
}

# The paths of the remote's files, one a line.
remote_files() {
    git -C "$BARE" ls-tree -r --name-only $STORE_REF
}

# on_machine NAME COMMAND...: as a machine with that boot id, and the name and hardware of all others.
on_machine() {
    env LD_PRELOAD="$BUILD_DIR/tests/libpreload_machine.so" BOOT_ID="$1" \
        ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0" "${@:2}"
}
