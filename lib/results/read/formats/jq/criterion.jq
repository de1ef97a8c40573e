# criterion's folder, its raw.csv, and the messages of cargo-criterion. The time is the estimate
# that criterion prints: the slope where it has one, else the mean.
def rate($ns):
  to_entries[]
  | select(.value | type == "number")
  | {value: (.value * 1e9 / $ns),
     unit: (if .key | test("^bytes"; "i") then "B/s" elif .key == "Bits" then "bit/s" else "1/s" end)};

objects
| if has("rows") then
    .rows
    | map(.name = ([.group, .function, .value] | map(select(length > 0)) | join("/")))
    | group_by(.name)[]
    | {name: .[0].name, unit: .[0].unit,
       value: map((.sample_measured_value | tonumber) / (.iteration_count | tonumber))}
  elif .reason == "benchmark-complete" then
    {name: .id, value: .typical.estimate, unit: .typical.unit}
  elif has("benchmark") and has("estimates") then
    (.estimates | .slope // .mean // .Slope // .Mean).point_estimate as $ns
    | {name: .benchmark.full_id}
      + ({value: $ns, unit: "ns"}, (.benchmark.throughput | objects | select($ns > 0) | rate($ns)))
  else empty end
