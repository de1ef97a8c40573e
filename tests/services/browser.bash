# Pages in headless Chromium. Load ../cli/helpers, or a file that does, before this one.

# browse PAGE [STEP ARGUMENT]...: the steps are listed in browser.mjs. Each "eval" and "text" leaves
# a line in $output and ${lines[@]}. A script error or a request for anything fails the test.
# Starting the browser is the costly part, so give one call many steps.
browse() {
    run --separate-stderr --keep-empty-lines node "$SOURCE_DIR/tests/services/browser.mjs" "$@"
    # shellcheck disable=SC2154 # set by run
    [[ $status == 0 ]] || fail "the browser failed on $1"
}

# seen LINE...: all that the last browse printed.
seen() {
    # shellcheck disable=SC2154 # set by run
    same "${output%$'\n'}" "$(printf '%s\n' "$@")"
}
