#!/usr/bin/env bash
# How often the compiler runs as one commit after another is measured. A sweep has five run types,
# so a file with a new content takes five calls, and then five links.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=bench.bash
source "$root/tests/bench/bench.bash"
# shellcheck source=../cli/support/compiler.bash
source "$root/tests/cli/support/compiler.bash"

watch_compiler "$work/compiler"
git init -q "$work/project"
cd "$work/project"
mkdir sweeps
cp -R "$root"/sweeps/{kernels,perf_matmul,perf_datacopy} sweeps
echo perf_data >.gitignore

# measure WHAT TEST MOST: commits the working tree and sweeps it, for at most so many calls.
measure() {
    git add -A
    git -c user.name=Bench -c user.email=bench@example.invalid commit -q --allow-empty -m "$1"
    sample_time sweep sweepdiff sweep "$2" --json
    expect 'the verdict' "$(jq -r .verdict "$work/sweep.out")" pass
    local calls
    calls=$(grep -vc '^--version$' "$COMPILER_CALLS" || true)
    goal "compiler calls, $1" "$calls" most "$3"
    figure '' "$(compiler_work)"
}

measure 'an empty cache' perf_matmul 15
measure 'a second sweep' perf_datacopy 10
echo 'Notes' >README
measure 'a commit outside the sweep' perf_matmul 0
echo '/* A remark. */' >>sweeps/kernels/sfpu.h
measure 'a header that the kernel does not include' perf_matmul 0
sed -i 's/^loop_factor:.*/loop_factor: 8/' sweeps/perf_matmul/sweep.yml
measure 'another loop_factor' perf_matmul 0
echo '/* A remark. */' >>sweeps/kernels/fpu.h
measure 'a header that it includes' perf_matmul 10
git checkout -q HEAD~1 -- sweeps/kernels/fpu.h
measure 'that commit reverted' perf_matmul 0
echo 'int helper(void) { return 1; }' >sweeps/kernels/helper.c
measure 'a new file beside the unchanged ones' perf_matmul 10
