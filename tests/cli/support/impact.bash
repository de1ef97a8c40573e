# A raw matmul report with planted costs, for the tests and the benchmark of `impact`.

# planted_report [SEEDS [JITTER]]: 96 configurations for each seed, and the markers INIT and
# TILE_LOOP. L1_TO_L1 is 1.25 times the slowest stage, and the stages take, a tile:
#   unpack  32 for Float16_b, 64 for Float32, 16 for MxFp4, which has only LoFi
#   math    24 a fidelity phase; 20 with dest_acc, which has 4 tiles where the rest have 8
#   pack    20 for Float16_b, 10 for Bfp8_b
# `seed` changes nothing. Congestion leaves unpack as it is, and adds a fifth to pack.
planted_report() {
    awk -v seeds="${1:-1}" -v jitter="${2:-0}" '
    function total(cost) { return sprintf("%.0f", cost * tiles * 20 * (1 + jitter * rand())) }
    function rows(input, output, phases, acc, tall, kt, seed) {
        grid = acc ? 4 : 8
        tiles = grid * kt
        unpack = input == "Float32" ? 64 : input == "MxFp4" ? 16 : 32
        math = (acc ? 20 : 24) * phases
        pack = output == "Bfp8_b" ? 10 : 20
        key = input "," input "," (input == "MxFp4" ? "Float16_b" : input) "," output \
            ",MathFidelity." (phases == 1 ? "LoFi" : "HiFi" phases) \
            ",DestAccumulation." (acc ? "Yes" : "No") "," (tall ? grid ",1" : "1," grid) \
            "," kt "," tiles ",20," seed
        size = 9000 + 64 * phases
        print key ",INIT,300,200,100,150,200,150," size
        print key ",TILE_LOOP," total(1.25 * (unpack > math ? unpack : math)) "," total(unpack) \
            "," total(math) "," total(pack) "," total(unpack) "," total(1.2 * pack) "," size
    }
    BEGIN {
        print "formats.input_A,formats.input_B,formats.register_A,formats.output,math_fidelity," \
            "dest_acc,rt_dim,ct_dim,kt_dim,tile_cnt,loop_factor,seed,marker,mean(L1_TO_L1)," \
            "mean(UNPACK_ISOLATE),mean(MATH_ISOLATE),mean(PACK_ISOLATE)," \
            "mean(L1_CONGESTION[UNPACK]),mean(L1_CONGESTION[PACK]),TEXT_SIZE(L1_TO_L1)"
        split("Float16_b 1 Float16_b 2 Float16_b 4 Float32 1 Float32 4 MxFp4 1", modes)
        for (seed = 1; seed <= seeds; seed++)
            for (mode = 1; mode in modes; mode += 2)
                for (i = 0; i < 16; i++)
                    rows(modes[mode], i % 2 ? "Bfp8_b" : "Float16_b", modes[mode + 1],
                        int(i / 2) % 2, int(i / 4) % 2, i < 8 ? 1 : 4, seed)
    }'
}
