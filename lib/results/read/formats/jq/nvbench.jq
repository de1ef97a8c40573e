# nvbench's --json. Numbers are texts, and times are seconds. The host's time for a GPU's work is
# only carried.
def metrics: {
  "nv/cold/time/gpu/mean": {metric: "gpu_time", unit: "s"},
  "nv/batch/time/gpu/mean": {metric: "batch_gpu_time", unit: "s"},
  "nv/cpu_only/time/cpu/mean": {metric: "cpu_time", unit: "s"},
  "nv/cold/time/cpu/mean": {metric: "host_time", unit: "s", carried: true},
  "nv/cold/bw/item_rate": {metric: "item_rate", unit: "1/s", carried: true},
  "nv/cold/bw/global/bytes_per_second": {metric: "bandwidth", unit: "B/s", carried: true}
};

objects
| .benchmarks
| arrays[]
| objects
| .name as $name
| .states
| arrays[]
| {name: $name, origin: {device},
   configuration: (.axis_values // [] | map({key: .name, value}) | from_entries)}
  + if .is_skipped then
      # An exception is recorded as a reason to skip.
      .skip_reason // "" | select(startswith("Unexpected error"))
      | {metric: "gpu_time", unit: "s", failed: .}
    else
      .summaries[]?
      | (metrics[.tag] // empty) + {value: (.data[] | select(.name == "value") | .value)}
    end
