# nanobench's JSON and CSV templates, and Bitcoin Core's CSV. Times are seconds for a whole batch,
# and "unit" is what a batch counts.
def per_unit($key): if .[$key] | . == null or . == "nan" then null
                    else (.[$key] | tonumber) / (.batch // 1 | tonumber) end;
def result($elapsed; $instructions):
  {name, module: (.title | select(. != "benchmark") // "")}
  + ({metric: "elapsed", value: per_unit($elapsed), unit: "s",
      repeats: [{batch} + .measurements[]? | per_unit("elapsed")]},
     {metric: "instructions", value: (per_unit($instructions) | select(. > 0)),
      unit: "instructions", carried: true});

objects
| if has("rows") then
    .rows[]
    | if has("evals") then {name: .["# Benchmark"], metric: "elapsed", value: .median, unit: "s"}
      else result("elapsed"; "instructions") end
  else
    .results | arrays[] | objects | select(has("median(elapsed)"))
    | result("median(elapsed)"; "median(instructions)")
  end
