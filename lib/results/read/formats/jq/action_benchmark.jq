# The custom format of github-action-benchmark. Its direction is set outside the file, so the unit
# has to give it.
arrays
| select(all(type == "object" and has("name") and has("value") and has("unit")))
| .[]
| {name, value, unit}
