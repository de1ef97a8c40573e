# hyperfine's second schema, under the names of the first.
objects
| select(.schema_version == 2 and (.results | type == "array"))
| (.primary_metric // "time_wall_clock") as $primary
| .results[]
| select(has("summary"))
| {name: (.name // .command), configuration: (.parameters // {} | map_values(.value? // .))}
  + ([.measurements[]? | select(has("exit_code")) | .exit_code | select(. != 0)] as $codes
     | if $codes != [] and ($lenient | not) then
         {metric: "median", unit: "s",
          failed: (if $codes[0] then "exit status \($codes[0]) (give --lenient if that is expected)"
                   else "ended by a signal" end)}
       else
         [.measurements[]?.time_wall_clock.value] as $repeats
         | .summary
         | (.time_wall_clock // empty
            | {metric: "median", value: .median, unit, $repeats},
              (("mean", "min", "max", "stddev") as $key
               | select(.[$key] != null)
               | {metric: $key, value: .[$key], unit, carried: true})),
           (del(.time_wall_clock)
            | to_entries[]
            | {metric: ({time_user: "user", time_system: "system"}[.key] // .key),
               value: .value.median, unit: .value.unit, carried: (.key != $primary)})
       end)
