# Bencher Metric Format. It has no units, but Bencher's built-in measures have fixed ones.
def is_measure: type == "object" and has("value") and keys - ["value", "lower_value", "upper_value"] == [];
def units: {
  "latency": "ns", "throughput": "ops/s", "build-time": "s", "file-size": "B",
  "instructions": "instructions", "estimated-cycles": "cycles"
};

# libjq 1.6 leaks a key when `all` ends early on an object.
objects
| select(map(type == "object" and (map(is_measure) | all)) | all)
| to_entries[]
| .key as $name
| .value
| to_entries[]
| {name: $name, metric: .key, value: .value.value, unit: units[.key | ascii_downcase]}
