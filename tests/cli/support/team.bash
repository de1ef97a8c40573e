# The small project, with a bare repository as its origin and teammates who have clones of it.
# shellcheck disable=SC2016 # for the shell of a hook

load "${BASH_SOURCE[0]%/*}/history"
load "${BASH_SOURCE[0]%/*}/faults"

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

# remote_path NAME: where the remote keeps the file of that name.
remote_path() {
    /usr/bin/python3 "$SOURCE_DIR/tests/cli/support/sealed.py" path "$1"
}

# Copies a file of the store from stdin, with the checksum that its content now needs.
reseal() {
    /usr/bin/python3 "$SOURCE_DIR/tests/cli/support/sealed.py" reseal
}

# plant PATH [MODE]: adds stdin to the remote's store, behind sweepdiff's back.
plant() {
    local blob
    blob=$(git -C "$BARE" hash-object -w --stdin)
    printf '%s\n' "commit $STORE_REF" 'committer T <t@example.invalid> 0 +0000' 'data 0' \
        "from $STORE_REF^0" "M ${2:-100644} $blob $1" | git -C "$BARE" fast-import --quiet
}

# before_next_push COMMAND: a shell runs it once, in the middle of the next push to origin.
before_next_push() {
    printf '%s\n' '#!/bin/bash' 'rm "$0"' "unset \${!GIT_*}; export GIT_CONFIG_NOSYSTEM=1" "$1" \
        >"$BARE/hooks/pre-receive"
    chmod +x "$BARE/hooks/pre-receive"
}

# Leaves the test with a reader who has pulled, of the commits A to H: A-B from a fast machine, and
# B-C and E-G from one that takes three times as long. C is a regression, and G an improvement.
two_machines() {
    new_project
    sed -i 's/\$small/$((small * ${SLOW:-1}))/; s/\$large/$((large * ${SLOW:-1}))/' bench/run
    git tag -d A >/dev/null
    version A 1000 1000
    version B 1000 1000
    local name
    for name in C D E F; do version $name 1000 1500; done
    version G 800 1500
    version H 800 1500
    new_team
    SWEEPDIFF_HOST=fast between 0 A B
    SWEEPDIFF_HOST=slow SLOW=3 expect 1 sweepdiff history bench --range B..C
    SWEEPDIFF_HOST=slow SLOW=3 between 0 E G
    share push
    as reader
    share pull
    : >"$EVENTS"
}
