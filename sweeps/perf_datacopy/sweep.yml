description: Copy of tiles through the FPU, or unpacked straight to Dst
operation: datacopy
run_types: [L1_TO_L1, UNPACK_ISOLATE, MATH_ISOLATE, PACK_ISOLATE, L1_CONGESTION]
loop_factor: 32
axes:
  formats.input_A, unpack_to_dest: # only 32-bit data goes straight to Dst
    - [Float16_b, false]
    - [Bfp8_b, false]
    - [MxFp8R, false]
    - [MxFp8P, false]
    - [Float32, false]
    - [Float32, true]
  formats.output: [Float16_b, Bfp8_b, Float32, MxFp8R]
  dest_acc, tile_cnt: # one section of Dst
    - [DestAccumulation.No, 8]
    - [DestAccumulation.Yes, 4]
exclude:
  - {unpack_to_dest: true, dest_acc: "No"}
  - {arch: [wormhole, blackhole], formats.input_A: [MxFp8R, MxFp8P]}
  - {arch: [wormhole, blackhole], formats.output: MxFp8R}
check_axes:
  formats.input_A, unpack_to_dest:
    - [Bfp4_b, false]
    - [Int32, true]
  dest_acc, tile_cnt:
    - [DestAccumulation.No, 11]
    - [DestAccumulation.Yes, 5]
