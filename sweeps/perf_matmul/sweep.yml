description: Matrix multiplication, one row of ct_dim output tiles at a time
run_types: [L1_TO_L1, UNPACK_ISOLATE, MATH_ISOLATE, PACK_ISOLATE]
loop_factor: 16
axes:
  formats.input_A: [Float16_b, Bfp8_b, Float32] # of both operands
  formats.output: [Float16_b, Bfp8_b]
  math_fidelity: [MathFidelity.LoFi, MathFidelity.HiFi2, MathFidelity.HiFi3, MathFidelity.HiFi4]
  ct_dim: [4] # at most 8, half of Dst
  kt_dim: [1, 4]
  tile_cnt: [16] # tile products: a multiple of ct_dim x kt_dim
