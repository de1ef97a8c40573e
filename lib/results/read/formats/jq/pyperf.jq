# pyperf's --output. What all benchmarks share is in the file's own metadata, even the name, and a
# calibration run has no values.
objects
| (.metadata | objects // {}) as $shared
| .benchmarks
| arrays[]
| objects
| select(.runs | type == "array")
| ($shared + .metadata + .runs[0].metadata) as $metadata
| {name: $metadata.name, value: [.runs[].values[]?],
   unit: ($metadata.unit // "second" | if . == "integer" then "" else . end)}
