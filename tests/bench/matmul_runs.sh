#!/usr/bin/env bash
# matmul_runs.sh FOLDER CONFIGURATIONS: made-up results of a matmul sweep, in baseline_N.csv and
# current_N.csv for N of 1 to 3. A configuration is three rows of four timings, so 12 points. Runs
# differ by up to 3 cycles, and one point of every hundredth configuration is a fifth slower.
set -euo pipefail

# write_run SEED FACTOR CONFIGURATIONS
write_run() {
    awk -v seed="$1" -v factor="$2" -v count="$3" '
    # Takes the next digit, in that base, off the number of the configuration.
    function digit(base, value) {
        value = rest % base
        rest = (rest - value) / base
        return value + 1
    }
    function timing(cycles) {
        return sprintf(",%d.%d,%s,%d", cycles + int(rand() * 3), rand() < 0.5 ? 0 : 5,
                       spreads[1 + int(rand() * 9)], 11000 + n % 900)
    }
    function row(marker, cycles, slowed) {
        print key "," marker timing(cycles * slowed) timing(cycles) timing(cycles) timing(cycles)
    }
    BEGIN {
        srand(seed)
        split("Float16_b Float16 Float32 Bfp8_b", formats)
        split("LoFi HiFi2 HiFi3 HiFi4", fidelities)
        split("No Yes", answers)
        split("0.0 0.25 0.5 0.75 1.0 1.25 1.5 1.75 2.0", spreads)
        split("L1_TO_L1 UNPACK_ISOLATE MATH_ISOLATE PACK_ISOLATE", types)
        printf "formats.input_A,formats.input_B,formats.output,unpack_to_dest,dest_acc,"
        printf "speed_of_light,math_fidelity,dest_sync,c_dimm,r_dimm,k_dimm,loop_factor,tile_cnt,marker"
        for (i = 1; i <= 4; i++)
            printf ",mean(%s),std(%s),TEXT_SIZE(%s)", types[i], types[i], types[i]
        print ""
        for (n = 0; n < count; n++) {
            rest = n
            fidelity = fidelities[digit(4)]; accumulates = answers[digit(2)]
            output = formats[digit(4)]; input = formats[digit(4)]
            rows = digit(2); columns = digit(4); depth = rest + 1
            tiles = rows * columns * depth
            key = sprintf("%s,%s,%s,False,DestAccumulation.%s,False,MathFidelity.%s,DestSync.Half," \
                          "%d,%d,%d,16,%d", input, input, output, accumulates, fidelity,
                          columns, rows, depth, tiles)
            row("INIT", 300, 1)
            row("KERNEL", 640 * tiles + 700, 1)
            row("TILE_LOOP", 640 * tiles, n % 100 ? 1 : factor)
        }
    }'
}

mkdir -p "$1"
for run in 1 2 3; do
    write_run "$run" 1 "$2" >"$1/baseline_$run.csv" &
    write_run "1$run" 1.2 "$2" >"$1/current_$run.csv"
    wait $!
done
