# BenchmarkDotNet's JSON and CSV reports. Times in JSON are nanoseconds. In CSV a KB is 1,024 bytes,
# "-" is no allocation, and parameters follow the job's columns, of which WarmupCount is the last.
def bytes: if . == "-" then "0 B" else sub("(?<prefix>[KMGT])B$"; "\(.prefix)iB") end;
# The index of jq 1.6 leaks memory.
def position($name): [keys[] as $at | select(.[$at] == $name) | $at][0];
def columns($names): . as $row | reduce $names[] as $name ({}; .[$name] = $row[$name]);

objects
| if has("rows") then
    (.rows[0] // {} | keys_unsorted | .[:position("Mean")] - ["Method"]) as $before
    | (($before | position("WarmupCount") // -1) + 1) as $jobs
    | .rows[]
    | {name: .Method, origin: columns($before[:$jobs]),
       configuration: (columns($before[$jobs:]) | with_entries(select(.value != "?")))}
      + if .Mean == "NA" then {metric: "Mean", unit: "ns", failed: true}
        else
          {metric: "Mean", value: .Mean},
          (.Allocated // empty | select(. != "NA") | {metric: "Allocated", value: bytes})
        end
  else
    .Benchmarks
    | arrays[]
    | objects
    | select(has("Method"))
    | {name: .Method, module: ([.Namespace, .Type] | map(select(length > 0)) | join(".")),
       configuration: ([.Parameters // "" | splits("&") | capture("(?<key>[^=]+)=(?<value>.*)")]
                       | from_entries),
       origin: {job: (.DisplayInfo // "" | sub("^.*?: "; "") | sub(" \\[.*\\]$"; "")
                      | sub("^Job-[A-Z]{6}"; "Job"))}}
      + if .Statistics == null then {metric: "Mean", unit: "ns", failed: true}
        else
          (.Statistics
           | {metric: "Mean", value: (.Mean | numbers // null), unit: "ns", repeats: .OriginalValues},
             (("Median", "Min", "Max") as $key
              | {metric: $key, value: (.[$key] | numbers), unit: "ns", carried: true})),
          {metric: "Allocated", value: (.Memory.BytesAllocatedPerOperation | numbers), unit: "B"}
        end
  end
