#!/usr/bin/env bash
# fuzz.sh [NAME] [SECONDS]: fuzzes one target, or each in turn, for that much CPU time.
set -euo pipefail
cd "$(dirname "$0")/../.."

build=build/fuzz
corpus=${FUZZ_CORPUS:-$build/corpus}
seconds=600
mapfile -t names < <(ls tests/fuzz/dictionaries)
for word in "$@"; do
    if [[ $word =~ ^[1-9][0-9]*$ ]]; then
        seconds=$word
    elif [[ -f tests/fuzz/dictionaries/$word ]]; then
        names=("$word")
    else
        echo "dev: '$word' is neither a number of seconds nor one of: ${names[*]}" >&2
        exit 2
    fi
done

cmake -S . -B $build -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang \
    -DSWEEPDIFF_DEVELOPER=ON -DSWEEPDIFF_SANITIZE=ON -DSWEEPDIFF_FUZZ=ON >/dev/null
cmake --build $build --target "${names[@]/#/fuzz_}"

status=0
for name in "${names[@]}"; do
    seeds=()
    for folder in tests/fuzz/{seeds,findings} $build/tests/fuzz/seeds; do
        [[ ! -d $folder/$name ]] || seeds+=("$folder/$name")
    done
    mkdir -p "$corpus/$name"
    log=$corpus/$name.log
    if (ulimit -S -t "$seconds" && exec "$build/tests/fuzz/fuzz_$name" -max_len=8192 -timeout=60 \
        -dict="tests/fuzz/dictionaries/$name" -artifact_prefix="$corpus/$name-" \
        -print_final_stats=1 "$corpus/$name" "${seeds[@]}") >"$log" 2>&1; then
        awk -v name="$name" '$3 == "cov:" { edges = $4 } /number_of_executed_units/ { runs = $2 }
            END { printf "dev: %s: no finding in %d inputs, which reached %d edges\n", name, runs, edges }' "$log"
    else
        grep -v '^#[0-9]' "$log" | tail -n 60 >&2
        echo "dev: $name failed; once it is fixed, keep the input in tests/fuzz/findings/$name" >&2
        status=1
    fi
done
exit $status
