# Shared by every .bats file: the binary under test, a private home, and small git repositories.

bats_require_minimum_version 1.5.0

# Of the caller's environment, a suite keeps only what is listed here.
forget_the_caller() {
    local name
    for name in $(compgen -e); do
        case $name in
        PATH | TMPDIR | PWD | BATS_* | ALL_FAULTS) ;;
        SWEEPDIFF_BUILD | SWEEPDIFF_SANITIZE | SWEEPDIFF_TEST_BUILDS) ;;
        *) unset "$name" 2>/dev/null || export -n "${name?}" ;;
        esac
    done
    while read -r _ _ name; do
        [[ $name == bats_* ]] || unset -f "$name"
    done < <(declare -Fx)
    export HOME=$BATS_RUN_TMPDIR LANG=C.UTF-8 TZ=UTC GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1
    # A sanitizer's report must not look like one of our exit codes.
    export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
    # Many suites count the runs of a benchmark. causes.bats has profiling back on.
    export SWEEPDIFF_NO_PROFILE=1
    umask 022
}

# Bats reads this file once for a suite and again for each test, which keeps what setup_file exported.
[[ -n ${BATS_TEST_NAME:-} ]] || forget_the_caller

SOURCE_DIR=$(cd "${BASH_SOURCE[0]%/*}/../../.." && pwd)
SHARED_DATA=$SOURCE_DIR/../shared/data
BUILD_DIR=${SWEEPDIFF_BUILD:-$SOURCE_DIR/build}
PATH=$BUILD_DIR:$PATH

# Leaves the test in an empty folder, with a cache and a git configuration of its own.
isolate() {
    export HOME=$BATS_TEST_TMPDIR/user SWEEPDIFF_HOME=$BATS_TEST_TMPDIR/home
    export TMPDIR=$BATS_TEST_TMPDIR/tmp
    mkdir -p "$HOME" "$TMPDIR" "$BATS_TEST_TMPDIR/work"
    printf '%s\n' '[user]' 'name = Test' 'email = test@example.invalid' \
        '[init]' 'defaultBranch = main' '[maintenance]' 'auto = false' >"$HOME/.gitconfig"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# From here on, the test uses the plain build. For what takes long and only repeats other tests' C.
without_sanitizers() {
    BUILD_DIR=${BUILD_DIR%/sanitize}
    PATH=$BUILD_DIR:$PATH
}

# Ends the test here in the sanitized pass. A suite that calls this runs in both passes, so prefer
# without_sanitizers.
plain_pass_only() {
    [[ ${SWEEPDIFF_SANITIZE:-0} == 0 ]] || skip "the plain pass checks the rest"
}

need_shared_data() {
    [[ -d $SHARED_DATA ]] || skip "../shared/data is absent"
}

# The commands that the help lists, one a line.
commands() {
    sweepdiff --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p'
}

# commit MESSAGE [TAG]: commits everything.
commit() {
    git add -A
    git commit -q --allow-empty -m "$1"
    [[ -z ${2:-} ]] || git tag "$2"
}

# expect STATUS COMMAND...: runs it, leaving its streams in $output and $stderr.
expect() {
    run --separate-stderr "${@:2}"
    # shellcheck disable=SC2154 # set by run
    [[ $status == "$1" ]] || fail "exit $status, not $1, from: ${*:2}"
}

fail() {
    printf '%s\n--- stdout\n%s\n--- stderr\n%s\n' "$1" "${output:-}" "${stderr:-}" >&2
    return 1
}

# Each takes texts that must all be, or must all not be, in a stream of the last command.
stdout_has() {
    local text
    for text in "$@"; do [[ ${output:-} == *"$text"* ]] || fail "stdout lacks: $text" || return; done
}

stderr_has() {
    local text
    for text in "$@"; do [[ ${stderr:-} == *"$text"* ]] || fail "stderr lacks: $text" || return; done
}

neither_has() {
    local text
    for text in "$@"; do
        [[ ${output:-}${stderr:-} != *"$text"* ]] || fail "unexpected: $text" || return
    done
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

# json FILTER EXPECTED: holds the last command's stdout against a jq filter.
json() {
    same "$(jq -rc "$1" <<<"${output:-}")" "$2"
}

# Every name, mode, change time and byte below a folder.
fingerprint() {
    (cd "$1" && find . -printf '%p %m %y %l %C@\n' | sort && find . -type f -exec sha256sum {} + | sort)
}

# Waits until the process is gone, or is a zombie that nobody reaps.
wait_until_gone() {
    for _ in $(seq 600); do
        grep -qs '^State:.[^Z]' "/proc/$1/status" || return 0
        sleep 0.05
    done
    fail "process $1 is still running"
}
