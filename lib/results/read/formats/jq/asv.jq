# A result file of airspeed velocity, in version 1 or 2. Only a benchmark's name tells its unit.
# Null is a failure, and NaN a skipped benchmark. Results go through the parameters' product.
def kind:
  split(".")[-1]
  | if test("^(time(raw)?_|Time(raw)?[A-Z])") then {unit: "s"}
    elif test("^((peak)?mem_|(Peak)?Mem[A-Z])") then {unit: "B"}
    else {metric: "track"} end;
def parameters($lists; $index):
  reduce ($lists | reverse[]) as $list ({$index, values: []};
    {index: (.index / ($list | length) | floor), values: ([$list[.index % ($list | length)]] + .values)})
  | .values;

objects
| select(has("commit_hash") and (.results | type == "object"))
| .result_columns as $columns
| .results
| to_entries[]
| .key as $name
| .value
| if $columns then [$columns, .] | transpose | map({key: .[0], value: .[1]}) | from_entries
  elif type == "object" then . else {result: .} end
| (.params // []) as $lists
| (.result | arrays // [.]) as $results
| range($results | length) as $index
| ($name | kind)
  + {name: (if $lists == [] or .result == null then $name
            else "\($name)(\(parameters($lists; $index) | join(", ")))" end)}
  + ($results[$index] | if . == null then {failed: true} else select(. != "nan") | {value: .} end)
