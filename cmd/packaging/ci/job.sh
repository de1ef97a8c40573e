#!/usr/bin/env bash
# The steps of a job of action.yml or gitlab.yml, whose settings are in SWEEPDIFF_CI_*.
#
#   job.sh fetch      gets the history and the shared results
#   job.sh gate       compares, and exits with the verdict
#   job.sh publish    comments, and shares the results; what fails here is only a warning
set -euo pipefail

report=${SWEEPDIFF_CI_DIR:-}/report
share=${SWEEPDIFF_CI_SHARE:-true}
comment=${SWEEPDIFF_CI_COMMENT:-true}
if [[ -n ${GITLAB_CI:-} ]]; then
    remote=${CI_MERGE_REQUEST_PROJECT_URL:-$CI_PROJECT_URL}.git
    name=${SWEEPDIFF_CI_NAME:-$CI_JOB_NAME}
    head=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-}
    base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-${CI_COMMIT_BEFORE_SHA:-}}}
    is_fork=false
    [[ ${CI_MERGE_REQUEST_SOURCE_PROJECT_ID:-} == "${CI_MERGE_REQUEST_PROJECT_ID:-}" ]] || is_fork=true
else
    remote=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git
    # The default ends in the matrix as JSON.
    name=$(tr -d '{}"' <<<"${SWEEPDIFF_CI_NAME:-}" | tr -s ' \n' ' ' | sed -e 's/ $//' -e 's/ null$//')
    head=${SWEEPDIFF_CI_HEAD:-}
    base=${SWEEPDIFF_CI_BASE:-}
    is_fork=${SWEEPDIFF_CI_FORK:-false}
fi

warn() {
    echo "${GITHUB_ACTIONS:+::warning::}sweepdiff: $1"
}

die() {
    echo "${GITHUB_ACTIONS:+::error::}sweepdiff: $1" >&2
    exit 2
}

# Runs a command whose git can log in to the forge. The token stays in the environment: other
# helpers, which might store it, are turned off.
# shellcheck disable=SC2016 # the helper expands them
with_login() {
    local n=${GIT_CONFIG_COUNT:-0} key=credential.${CI_SERVER_URL:-$GITHUB_SERVER_URL}.helper
    local helper='!echo username=gitlab-ci-token; echo "password=${SWEEPDIFF_TOKEN:-${GITLAB_TOKEN:-$CI_JOB_TOKEN}}"; :'
    env "GIT_CONFIG_KEY_$n=$key" "GIT_CONFIG_VALUE_$n=" "GIT_CONFIG_KEY_$((n + 1))=$key" \
        "GIT_CONFIG_VALUE_$((n + 1))=$helper" GIT_CONFIG_COUNT=$((n + 2)) GIT_TERMINAL_PROMPT=0 "$@"
}

fetch() {
    [[ $share =~ ^(true|read|false)$ ]] || die "share is true, read or false"
    [[ $comment =~ ^(true|false)$ ]] || die "comment is true or false"
    # In a container, the checkout is the runner's and not ours.
    [[ -O . ]] || git config --global --add safe.directory "$PWD"
    # A Perf-Accept trailer may be in any commit of the change.
    if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
        with_login git fetch -q --unshallow --no-tags origin "$(git rev-parse HEAD)" \
            '+refs/heads/*:refs/remotes/origin/*' || warn "the checkout stays shallow"
    fi
    [[ $share == false ]] || with_login sweepdiff cache pull "$remote" ||
        warn "the shared results were not fetched, so all is measured here"
}

# The commit that the change is made on, or nothing where the event does not tell.
target() {
    if [[ -n $head && $(git rev-parse -q --verify HEAD^2) == "$head" ]]; then
        # The change as merged into its target, which may have moved on from the event's base.
        git rev-parse HEAD^1
    elif [[ -n $base ]]; then
        git merge-base HEAD "$base" 2>/dev/null || true
    fi
}

names_config() {
    local word
    for word; do
        [[ $word != -- ]] || break
        [[ ! $word =~ ^--config(-from)?(=|$) ]] || return 0
    done
    return 1
}

gate() {
    local words=() options=(--out-dir "$report") commit baseline status=0
    rm -rf "$report"
    [[ -n ${GITLAB_CI:-} || -z $head ]] || git merge-base --is-ancestor "$head" HEAD ||
        die "the checkout does not hold the pull request's commit; use the event pull_request"
    commit=$(target)
    [[ -n $commit || -z $head${CI_MERGE_REQUEST_IID:-} ]] ||
        die "the checkout does not hold the commit that the change is made on; fetch all history"
    baseline=${SWEEPDIFF_CI_BASELINE:-$commit}
    [[ -z $baseline ]] || options+=(--baseline "$baseline")
    mapfile -d '' words < <(xargs -r printf '%s\0' <<<"${SWEEPDIFF_CI_ARGS---all}")
    wait $! || die "args has a quote that is not closed"
    # A change must not loosen its own rule.
    if [[ -n $commit ]] && ! names_config "${words[@]}" &&
        git cat-file -e "$commit:.sweepdiff.yml" 2>/dev/null; then
        options+=(--config-from "$commit")
        git diff --quiet "$commit" HEAD -- :/.sweepdiff.yml ||
            warn "this change edits .sweepdiff.yml, and is judged by the file as it was before"
    fi
    GITHUB_STEP_SUMMARY='' sweepdiff compare "${options[@]}" "${words[@]}" || status=$?
    # GitHub drops a step's summary that is over 1 MiB.
    if [[ -n ${GITHUB_STEP_SUMMARY:-} && -f $report/summary.md ]]; then
        LC_ALL=C awk '(size += length + 1) > 1000000 { exit } 1' "$report/summary.md" \
            >>"$GITHUB_STEP_SUMMARY" || warn "the job's summary was not written"
    fi
    return "$status"
}

publish() {
    if [[ -n ${GITLAB_CI:-} && -z ${SWEEPDIFF_TOKEN:-}${GITLAB_TOKEN:-} ]]; then
        echo "sweepdiff: this job has no SWEEPDIFF_TOKEN, so the summary is only here and in its artifacts."
        [[ ! -f $report/summary.md ]] || cat "$report/summary.md"
        return
    fi
    if [[ -z ${GITLAB_CI:-} && $is_fork == true ]]; then
        echo "sweepdiff: a fork's job cannot comment, so the verdict is in the job's summary."
        return
    fi
    [[ $comment != true ]] || sweepdiff comment "$report" --name "$name" ||
        warn "the comment was not posted; the verdict stands"
    [[ $share != true || $is_fork == true ]] || with_login sweepdiff cache push "$remote" ||
        warn "the results were not shared; the verdict stands. Let the token write, or set share to read"
}

case ${1:-} in
fetch) fetch ;;
gate) gate ;;
publish) publish ;;
*) echo "usage: job.sh fetch | gate | publish" >&2 && exit 2 ;;
esac
