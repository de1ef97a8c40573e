description: Elementwise add and multiply of two tiles on the FPU
run_types: [L1_TO_L1, UNPACK_ISOLATE, MATH_ISOLATE, PACK_ISOLATE]
loop_factor: 16
axes:
  formats.input_A: [Float16_b, Bfp8_b, Float32] # of both operands
  formats.output: [Float16_b, Float32]
  mathop: [MathOperation.Elwadd, MathOperation.Elwmul]
  math_fidelity: [MathFidelity.LoFi, MathFidelity.HiFi2, MathFidelity.HiFi4]
  tile_cnt: [16]
