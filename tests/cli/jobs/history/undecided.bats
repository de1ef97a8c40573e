#!/usr/bin/env bats
# A history whose runs do not decide every point.
# shellcheck disable=SC2016 # the scripts are for the benchmark's shell

load ../../support/scripted

setup() {
    new_scripted_project
    version B 1000 1000
    script '[[ $name == A ]] || small=$((small + k % 3 * 100 - 100))' 'large=$((large + k % 3 * 3))'
}

@test "an undecided point comes first, and fails only the strict gate" {
    expect 0 sweepdiff history --range A..B --max-time 0.001s --fail-on noisy
    stdout_has UNDECIDED '1 point undecided in 1 commit; a slowdown of up to' interval
    neither_has 'no regression'
    expect 1 sweepdiff history --range A..B --max-time 0.001s --fail-on undecided --json
    json '[.conclusive, .counts.undecided, .tests[0].conclusive, .changes, .sweeps.reused]' \
        '[false,1,false,[],6]'
    json '.undecided[0].largest[0] | .low_pct < 0 and .high_pct > 5' true
}

@test "a step has an interval, and a history with all points decided is conclusive" {
    version C 1000 1200
    script 'large=$((large + n % 3 * 3))'
    expect 1 sweepdiff history --range B..C --json
    json '[.conclusive, .counts.undecided]' '[true,0]'
    json '.changes[0].largest[0] | 15 < .low_pct and .low_pct < .high_pct and .high_pct < 25' true
}
