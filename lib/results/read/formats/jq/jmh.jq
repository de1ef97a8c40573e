# JMH's -rf json and -rf csv. Of a profiler's metrics, only the bytes for each operation compare.
def secondary: ltrimstr("·") | {metric: ., carried: (. != "gc.alloc.rate.norm")};

# Less than a byte for each operation is what the harness itself allocates.
def whole_bytes:
  if .metric == "gc.alloc.rate.norm" and (.value | tostring | test("^0[.,]|^[1-9]([.,][0-9]+)?[eE]-"))
  then .value = 0 else . end;

if type == "object" and has("rows") then
  .rows[]
  | (.Benchmark | split(":")) as $names
  | {name: $names[0], value: .Score, unit: .Unit, origin: {threads: .Threads},
     configuration: ({mode: .Mode}
                     + with_entries(select(.key | startswith("Param: ")) | .key |= ltrimstr("Param: ")))}
    + (if $names[1] then $names[1:] | join(":") | secondary else {} end)
else
  arrays[]
  | objects
  | select(has("primaryMetric"))
  | {name: .benchmark, configuration: ({mode} + .params), origin: {threads}}
    + ((.primaryMetric | {value: .score, unit: .scoreUnit, repeats: [.rawData[]?[]?]}),
       (.secondaryMetrics // {}
        | to_entries[]
        | (.key | secondary) + (.value | {value: .score, unit: .scoreUnit})))
end
| whole_bytes
