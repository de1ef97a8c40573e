description: Functions of one tile on the SFPU
operation: sfpu_unary
run_types: [L1_TO_L1, UNPACK_ISOLATE, MATH_ISOLATE, PACK_ISOLATE, L1_CONGESTION]
loop_factor: 16
axes:
  formats.input_A: [Float16_b, Float32, MxFp8R]
  mathop, formats.output:
    - [MathOperation.Typecast, UInt16]
    - [MathOperation.Square, Float16_b]
    - [MathOperation.Gelu, Float16_b]
    - [MathOperation.Exp, Float16_b]
  dest_acc: [DestAccumulation.No, DestAccumulation.Yes]
  tile_cnt: [8]
exclude:
  - {arch: [wormhole, blackhole], formats.input_A: MxFp8R}
check_axes:
  tile_cnt: [1, 9]
