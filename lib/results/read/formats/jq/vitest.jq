# vitest's --outputJson. Times are milliseconds, and a benchmark that threw has none.
objects
| .files
| arrays[]
| objects
| .groups
| arrays[]
| (.fullName | split(" > ")) as $path
| .benchmarks[]
| {module: $path[0], name: ($path[1:] + [.name] | join(" > "))}
  + if .mean == null then {metric: "mean", unit: "ms", failed: true}
    else
      {metric: "mean", value: .mean, unit: "ms"},
      {metric: "hz", value: (.hz | numbers), unit: "Hz", carried: true},
      (("median", "min", "max", "p75", "p99") as $key
       | {metric: $key, value: (.[$key] | numbers), unit: "ms", carried: true})
    end
