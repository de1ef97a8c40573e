description: Elementwise add and multiply of two tiles on the FPU, with broadcast
operation: eltwise_binary
run_types: [L1_TO_L1, UNPACK_ISOLATE, MATH_ISOLATE, PACK_ISOLATE, L1_CONGESTION]
loop_factor: 16
axes:
  formats.input_A: [Float16_b, Bfp8_b, Float32, MxFp8R] # of both operands
  formats.output, dest_acc:
    - [Float16_b, DestAccumulation.No]
    - [Float32, DestAccumulation.Yes]
  mathop: [MathOperation.Elwadd, MathOperation.Elwmul]
  math_fidelity: [MathFidelity.LoFi, MathFidelity.HiFi2, MathFidelity.HiFi4]
  broadcast_type: [BroadcastType.None, BroadcastType.Column, BroadcastType.Row, BroadcastType.Scalar]
  tile_cnt: [16]
exclude:
  - {mathop: [Elwadd, Elwsub], math_fidelity: [HiFi2, HiFi4]} # only a product has phases
  - {arch: [wormhole, blackhole], formats.input_A: MxFp8R}
check_axes:
  mathop: [MathOperation.Elwsub]
  tile_cnt: [1, 9] # less than a section of Dst, and a last block that is not full
