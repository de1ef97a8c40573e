# gungraun's --output-format=json, under the names that its text has. Of two values, the left one
# is this run's.
def compared: {
  Ir: ["Instructions", "instructions"], EstimatedCycles: ["Estimated Cycles", "cycles"],
  TotalBytes: ["Total bytes", "B"], TotalBlocks: ["Total blocks", "allocs"],
  Errors: ["Errors", "errors"]
};

objects
| select(has("benchmark_exe") and has("module_path"))
| ([.module_path, .id // empty] | join(" ")) as $name
| .profiles // error("it has no 'profiles', as versions before 0.16 do not")
| map(.summaries.total.summary | objects | .[])
| reverse
| add // {}
| to_entries[]
| compared[.key] as $known
| {name: $name, metric: ($known[0] // .key), unit: $known[1], carried: ($known == null),
   value: (.value.metrics | .Left // .Both[0] // empty | .Int? // .Float? // .)}
