#!/usr/bin/env bash
# The limits that are too large for a test: what lies just within works, and how soon the rest is
# refused. It needs 5 GiB of memory and 3 GiB of disk.
set -euo pipefail
# shellcheck source=bench.bash
source "$(dirname "$0")/bench.bash"
cd "$work"

limit=$((2048 * 1024 * 1024))
printf 'marker,mean(X)\nsort,100\n' >small.csv

# refused NAME WHAT COMMAND...
refused() {
    sample --status 2 "$1" "${@:3}"
    grep -q 'the limit of' "$work/$1.err" || fail "$2 was refused for another reason"
    figure "refusing $2" "$(cost "$1")"
}

# The small file, and blank lines up to that many bytes.
padded() {
    head -c "$1" < <(cat small.csv && yes "$(printf '%4000s' '')")
}

awk 'BEGIN {
    print "test_module,formats.input_A,formats.output,math_fidelity,dest_acc,variant,marker," \
        "mean(L1_TO_L1),std(L1_TO_L1),mean(MATH_ISOLATE),std(MATH_ISOLATE)"
    for (row = 0; row < 4500000; row++)
        printf "perf_matmul,Float16_b,Float16_b,MathFidelity.HiFi%d,DestAccumulation.No,%d," \
            "TILE_LOOP,%d.0,2.5,9000.0,0.0\n", row % 4, row / 4, 11000 + row % 977
}' >large.csv
sample large sweepdiff diff large.csv large.csv --json
expect 'the number of points' "$(jq .counts.compared large.out)" 9000000
figure "diff of two sweeps of $(($(stat -c %s large.csv) / 1000000)) MB each" "$(cost large)"

truncate -s $((limit + 1)) large.csv
refused file 'a file one byte past the limit' sweepdiff diff small.csv large.csv
rm large.csv

sample at sweepdiff diff small.csv <(padded $limit)
figure 'reading a pipe at the limit' "$(cost at)"
refused pipe 'a pipe one byte past it' sweepdiff diff small.csv <(padded $((limit + 1)))

git init -q repository
cd repository
for version in 1 2; do
    echo $version >version
    git add version
    git -c user.name=Bench -c user.email=bench@example.invalid commit -qm "Version $version"
done
refused endless 'a benchmark that prints without end' \
    sweepdiff compare --baseline HEAD~ --run yes
