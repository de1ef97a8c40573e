#!/usr/bin/env bats
# Every kind of file in the home folder, cut off or with a byte changed.
# shellcheck disable=SC2030,SC2031,SC2034,SC2154,SC2317 # faults.bash shares variables and calls back

load ../support/helpers
load ../support/faults

setup() {
    new_faulty_project
    RANDOM=1
}

# spoil FILE HOW: empties it, cuts it at a random place, or flips a random byte.
spoil() {
    local size at byte
    size=$(stat -c %s "$1")
    at=$((size ? (RANDOM * 32768 + RANDOM) % size : 0))
    CASE="$2 at byte $at of ${1#"$SWEEPDIFF_HOME"/}"
    [[ -w $1 ]] || chmod u+w "$1"
    case $2 in
    empty) : >"$1" ;;
    cut) truncate -s $at "$1" ;;
    flip)
        printf -v byte '\\x%02x' $(($(od -An -tu1 -j $at -N 1 "$1") + 0 ^ 1 << RANDOM % 8))
        printf %b "$byte" | dd of="$1" bs=1 seek=$at conv=notrunc status=none
        ;;
    esac
}

# each_damage CHECK PATTERN...: for each way and pattern, spoils a file that fits it and calls CHECK.
each_damage() {
    local how ways=(empty cut flip) from pattern files file
    for pattern in "${@:2}"; do
        from=$((STRIDE > 1 ? RANDOM % 3 : 0))
        for how in "${ways[@]:from:STRIDE > 1 ? 1 : 3}"; do
            # shellcheck disable=SC2206 # a pattern
            files=("$SWEEPDIFF_HOME"/$pattern)
            file=${files[RANDOM % (${#files[@]} + !${#files[@]})]:-}
            [[ -f $file ]] || fail "no file is like $pattern"
            spoil "$file" "$how"
            "$1" "$file"
        done
    done
}

# verify_finds FILE
verify_finds() {
    expect 1 sweepdiff cache verify
    stdout_has "damaged: $1" " 1 damaged"
}

@test "a damaged run or record is found and set aside, and nothing else is lost" {
    heals() {
        local others=("$SWEEPDIFF_HOME"/store/**/*.run) other
        verify_finds "$1"
        attempt sweepdiff
        check_right_verdict
        stderr_has "set aside as $1.aside"
        for other in "${others[@]}"; do
            [[ -e $other || $other == "$1" ]] || fail "$CASE: $other is gone"
        done
        # Without a full run, the pairs from its own on are made again.
        [[ $1 == */runs/* || $output =~ \"reused\":\ 6 ]] || fail "$CASE: sound runs were measured again"
        forget_runs
        attempt sweepdiff
    }
    for ((number = STRIDE > 1; number < 2; number++)); do
        choose $number
        forget_runs
        attempt sweepdiff
        quickly each_damage heals 'store/v1/runs/**/*.run' 'store/v1/comparisons/*/'{'*.run',record}
    done
}

@test "a damaged record of nights is found, and the range is searched again" {
    plain_pass_only
    heals() {
        verify_finds "$1"
        expect "$right" sweepdiff history --range "$range" --since-last
        stderr_has "$1' is damaged"
    }
    for case in 0:A..B 1:A..C; do
        right=${case%:*} range=${case#*:}
        rm -rf "$SWEEPDIFF_HOME/nights"
        expect "$right" sweepdiff history --range "$range" --since-last
        quickly each_damage heals 'nights/v1/*/*/*/*'
    done
}

# The benchmark also asks git, so a private repository that stayed damaged would fail it.
@test "no damage to a worktree, a log, a lock or a report changes a verdict" {
    plain_pass_only
    cat >.sweepdiff.yml <<'EOF'
iterations: 1
keep: [output]
build: cp cost output
run: |
  git diff --quiet HEAD
  read -r _ cost _ <output
  printf 'marker,mean(L1_TO_L1)\nTILE_LOOP,%s\n' "$cost"
EOF
    EXTRA=(--refresh)
    measures_rightly() {
        choose $((turn++ / 2))
        attempt sweepdiff
        check_right_verdict
    }
    turn=0
    measures_rightly
    sweepdiff compare --baseline A --current B
    quickly each_damage measures_rightly \
        'worktrees/*/'{label,built,manifest,'*.lock',tree/{cost,.git/{HEAD,config,index}}} \
        'worktrees/*/tree/.git/'{packed-refs,objects/info/alternates} 'logs/*/*' 'locks/*' \
        'reports/**/*.json' '../out/*.json'
}

@test "a damaged snapshot of edits is found, and made again" {
    plain_pass_only
    EXTRA=(--iterations 1 --refresh)
    heals() {
        verify_finds "${1%/*/*}"
        rm -rf "$SWEEPDIFF_HOME/worktrees"
        expect "$right" sweepdiff compare --baseline A --dirty "${EXTRA[@]}"
    }
    for case in "0:B 1010 1010" "1:C 1700 1700"; do
        right=${case%:*}
        echo "${case#*:}" >cost
        rm -rf "$SWEEPDIFF_HOME/repos"
        expect "$right" sweepdiff compare --baseline A --dirty "${EXTRA[@]}"
        quickly each_damage heals 'repos/*/objects/??/*'
    done
}

@test "damage to what was fetched for a partial clone, or from LFS, is found" {
    git config uploadpack.allowFilter true
    git config uploadpack.allowAnySHA1InWant true
    git clone -q --filter=blob:none "file://$PWD" ../clone
    cd ../clone
    choose 1
    attempt sweepdiff
    heals() {
        verify_finds "${1%/*/*}"
        expect 0 sweepdiff cache gc
        expect 1 sweepdiff compare --baseline A --current C --iterations 1 --refresh
        expect 0 sweepdiff cache verify
    }
    quickly each_damage heals 'repos/*/objects/pack/*.'{pack,idx}

    digest=$(echo large | sha256sum | cut -c -64)
    lfs=$(echo "$SWEEPDIFF_HOME"/repos/*)/lfs
    file=$lfs/objects/${digest::2}/${digest:2:2}/$digest
    mkdir -p "${file%/*}"
    echo large >"$file"
    expect 0 sweepdiff cache verify
    spoil "$file" flip
    verify_finds "$lfs"
}

@test "a damaged kernel or explanation is found, and made again" {
    add_slower_sweep
    compare() {
        expect 1 sweepdiff "${ON_MODEL[@]}" --json "$@"
        jq -c '[.counts, .regressions, .explanations]' <<<"$output"
    }
    first=$(compare)
    [[ $first == *"80 more instructions"* ]]
    heals() {
        verify_finds "$1"
        same "$(compare)" "$first"
        expect 0 sweepdiff cache verify
    }
    quickly each_damage heals 'store/v1/explanations/*'

    # All at once, since a sound entry can spare others from being read.
    builds=("$SWEEPDIFF_HOME"/builds/v1/*/*) ways=(empty cut flip)
    for i in "${!builds[@]}"; do spoil "${builds[i]}" "${ways[i % 3]}"; done
    expect 1 sweepdiff cache verify
    stdout_has " ${#builds[@]} damaged"
    same "$(compare --refresh)" "$first"
    expect 0 sweepdiff cache verify
}
