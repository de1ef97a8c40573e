#!/usr/bin/env bats
# The system refuses a call, or the disk is full.
# shellcheck disable=SC2030,SC2031,SC2034,SC2154,SC2317 # faults.bash shares variables and calls back

load ../support/helpers
load ../support/faults

WRITING="create write fsync close rename mkdir"

setup() {
    new_faulty_project
}

calls_made() {
    cut -d ' ' -f 1 "$OUT.calls" | sort -u | paste -sd ' '
}

@test "every write, sync and rename of the store may fail" {
    # A run that may not be on the disk must not pass for stored.
    refused() {
        [[ $status == 2 || $CASE == *", mkdir "* ]] || fail "$CASE: it goes unreported"
        check_no_false_verdict
        check_recovery
    }
    quickly each_fault EIO "$SWEEPDIFF_HOME/store*" "$WRITING" forget_runs refused
    same "$(calls_made)" "close create fsync mkdir rename write"
    grep -q '^rename .*/comparisons/.*\.run$' "$OUT.calls"
}

@test "what was traced may fail to be written or read, and the verdict stays right" {
    sed -i /no_trace/d .sweepdiff.yml
    recovers() {
        check_no_false_verdict
        attempt sweepdiff
        check_right_verdict
    }
    quickly each_fault EIO "$SWEEPDIFF_HOME/store/v1/@(observations|toolchains)*" rename forget_runs recovers
    choose 1
    attempt sweepdiff
    FAULT_KIND=EIO FAULT_PATHS='*/toolchains/*' FAULT_CALLS=read FAULT_AT=1 expect 2 shimmed "${ARGUMENTS[@]}"
    stderr_has toolchains
}

@test "every write of a report may fail, and leaves no report that could pass for this one's" {
    replay_after_the_other() {
        local own=$RIGHT
        choose $((own + 1))
        attempt sweepdiff
        choose "$own"
    }
    no_stale_file() {
        local file
        check_no_false_verdict
        for file in "$OUT"/*.md; do
            [[ $(<"$file") == *"Version $CURRENT"* ]] || fail "$CASE: an earlier report is left"
        done
    }
    quickly each_fault EIO "$OUT/*" "create write rename" replay_after_the_other no_stale_file
}

@test "a night that fails or dies while it is recorded does not lose its verdict" {
    plain_pass_only
    export EARLY=0
    next_night() {
        rm -rf "$SWEEPDIFF_HOME/nights" "$OUT"
        ARGUMENTS=(history --range "A..$CURRENT" --since-last --iterations 1 --out-dir "$OUT")
    }
    # Once a night is on record, the same command has nothing new to measure.
    is_told() {
        ((status != RIGHT)) || return 0
        ((status == 2 || status == 137)) || fail "$CASE: exit $status"
        local killed=$((status == 137))
        attempt sweepdiff
        ((status == RIGHT)) || [[ $killed == 1 && $output == *"verdict was 'regression'"* ]] ||
            fail "$CASE: then exit $status"
        [[ -s $OUT/history_report.verdict.json ]] || fail "$CASE: then no report"
    }
    for kind in EIO KILL; do
        ALL_FAULTS=1 quickly each_fault $kind "@($SWEEPDIFF_HOME/nights/v1/*/*/*|$OUT/)*" \
            "fsync rename" next_night is_told
    done
}

@test "every write of an explanation or a kernel may fail" {
    plain_pass_only
    add_slower_sweep
    export FAULT_KIND=EIO FAULT_CALLS="write fsync rename"
    expect 1 sweepdiff "${ON_MODEL[@]}"
    for case in store/v1/explanations:{1..4} builds:{1,2}; do
        folder=$SWEEPDIFF_HOME/${case%:*} at=${case#*:}
        rm -r "$folder"
        FAULT_AT=$at FAULT_PATHS="$folder*" FAULT_LOG=$OUT.calls run shimmed "${ON_MODEL[@]}" --refresh
        (((status == 1 || status == 2) && $(wc -l <"$OUT.calls") >= at))
        expect 1 sweepdiff "${ON_MODEL[@]}"
        [[ $output$stderr =~ "80 more instructions"|"--refresh makes one" ]]
    done
    expect 0 sweepdiff cache verify
}

@test "the disk may fill at any point" {
    EXTRA=(--iterations 1)
    export EARLY=0
    start_afresh() {
        rm -rf "$SWEEPDIFF_HOME"
    }
    says_so() {
        ((status == RIGHT)) || [[ $stderr == *"No space left"*"free some disk space"* ]] ||
            fail "$CASE: the full disk goes unnamed"
        check_no_false_verdict
        attempt sweepdiff
        check_right_verdict
    }
    [[ -n ${ALL_FAULTS:-} ]] || STRIDE=$((STRIDE * 7))
    quickly each_fault ENOSPC "@($SWEEPDIFF_HOME|$OUT/)*" "create write mkdir" start_afresh says_so
}

@test "a real disk may have any amount of room" {
    plain_pass_only
    unshare --map-root-user --mount mount -t tmpfs none "$HOME" ||
        skip "this system allows no private mount"
    fill_and_free() {
        local room refusals=0
        mkdir -p "$SWEEPDIFF_HOME"
        for ((room = 1; room < 200; room += 3)); do
            CASE="$room pages of room"
            choose "$room"
            forget_runs
            mount -t tmpfs -o nr_blocks=400 none "$SWEEPDIFF_HOME"
            fallocate -l $(((400 - room) * $(getconf PAGESIZE))) "$SWEEPDIFF_HOME/ballast"
            attempt sweepdiff
            check_no_false_verdict
            ((status == 2)) || break
            refusals=$((refusals + 1))
            rm "$SWEEPDIFF_HOME/ballast"
            check_recovery
            umount "$SWEEPDIFF_HOME"
        done
        ((refusals > 1 && status == RIGHT))
    }
    unshare --map-root-user --mount bash -ec "
        $(declare -f fail attempt read_streams choose forget_runs fill_and_free)
        $(declare -f check_{report,no_false_verdict,right_verdict,recovery})
        $(declare -p OUT)
        shopt -s globstar nullglob
        fill_and_free"
}

@test "a file that cannot be read just now is not taken for damaged" {
    nothing() { :; }
    nothing_moved() {
        check_no_false_verdict
        local now=("$SWEEPDIFF_HOME"/store/**/*)
        [[ ${now[*]} == "${files[*]}" ]] || fail "$CASE: the store has changed"
    }
    for number in 0 1; do
        choose $number
        attempt sweepdiff
    done
    files=("$SWEEPDIFF_HOME"/store/**/*)
    quickly each_fault EIO "$SWEEPDIFF_HOME/store*" read nothing nothing_moved
    quickly each_fault EMFILE "$SWEEPDIFF_HOME/store*" "open list" nothing nothing_moved

    export FAULT_KIND=EIO FAULT_PATHS='*.run' FAULT_CALLS=read FAULT_AT=1
    expect 1 shimmed cache verify --repair --json
    json '.findings | map([.state, .cause])' '[["unreadable","Input/output error"]]'
    expect 0 sweepdiff cache verify --json
    json .findings '[]'
}

@test "another host's runs need not be readable" {
    plain_pass_only
    choose 1
    SWEEPDIFF_HOST=other attempt sweepdiff
    FAULT_KIND=EIO FAULT_PATHS='*.run' FAULT_CALLS=open FAULT_AT=1 FAULT_LOG=$OUT.calls attempt shimmed
    check_right_verdict
    [ -s "$OUT.calls" ]
}

@test "a file is synced before it gets its name, and every folder after it has gained one" {
    plain_pass_only
    export SWEEPDIFF_HOME=$BATS_TEST_TMPDIR/deep/new/home
    choose 1
    FAULT_LOG=$OUT.calls FAULT_CALLS="mkdir write fsync rename" \
        FAULT_PATHS="@($BATS_TEST_TMPDIR?(/deep?(/new?(/home?(/store*)))))" attempt shimmed
    same "$status" 1
    # What a power cut would lose just before each write, and at the end.
    awk '
        function parent(path) { sub(/\/[^\/]*$/, "", path); return path }
        function check() { if (named) for (path in unsynced) print "not synced: " path }
        $1 == "write"  { check(); named = 0; unsynced[$2]; temporary = $2 }
        $1 == "mkdir"  { check(); named = 0; unsynced[parent($2)] }
        $1 == "fsync"  { delete unsynced[$2] }
        $1 == "rename" { if (temporary in unsynced) print "named too soon: " $2
                         unsynced[parent($2)]; named = 1; files++ }
        END { check(); print files " files" }' "$OUT.calls" >../findings
    same "$(cat ../findings)" "11 files"
}
