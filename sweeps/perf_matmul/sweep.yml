description: Matrix multiplication into one section of Dst
operation: matmul
run_types: [L1_TO_L1, UNPACK_ISOLATE, MATH_ISOLATE, PACK_ISOLATE, L1_CONGESTION]
loop_factor: 16
axes:
  formats.input_A: [Float16_b, Bfp8_b, Float32, MxFp8R] # of both operands
  formats.output: [Float16_b, Bfp8_b]
  math_fidelity: [MathFidelity.LoFi, MathFidelity.HiFi2, MathFidelity.HiFi3, MathFidelity.HiFi4]
  # A section holds 8 tiles, or 4 with dest_acc. tile_cnt counts tile products.
  dest_acc, rt_dim, ct_dim, kt_dim, tile_cnt:
    - [DestAccumulation.No, 1, 4, 1, 4]
    - [DestAccumulation.No, 1, 4, 4, 16]
    - [DestAccumulation.No, 1, 8, 1, 8]
    - [DestAccumulation.No, 2, 4, 1, 8]
    - [DestAccumulation.No, 2, 4, 2, 16]
    - [DestAccumulation.Yes, 1, 4, 1, 4]
    - [DestAccumulation.Yes, 1, 4, 2, 8]
    - [DestAccumulation.Yes, 2, 2, 1, 4]
    - [DestAccumulation.Yes, 2, 2, 4, 16]
exclude:
  - {arch: [wormhole, blackhole], formats.input_A: MxFp8R}
check_axes:
  dest_acc, rt_dim, ct_dim, kt_dim, tile_cnt:
    - [DestAccumulation.No, 1, 1, 1, 1]
    - [DestAccumulation.No, 3, 2, 3, 18]
    - [DestAccumulation.Yes, 3, 1, 2, 6]
