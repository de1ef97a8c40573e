/* The formats that are a jq program and nothing else. */
#include "results/read/format.h"

const struct format format_asv = {
    .name = "asv",
    .console_sign = " total benchmarks (",
    .console_hint = "give the JSON file that asv writes below its results folder",
    .program = "asv",
    .json_keys = {"\"commit_hash\"", "\"result_columns\""},
};

const struct format format_benchmark_dotnet = {
    .name = "BenchmarkDotNet",
    .console_sign = "BenchmarkDotNet",
    .console_hint = "run it with --exporters json, and give the file that it writes",
    .program = "benchmark_dotnet",
    .json_keys = {"\"Benchmarks\"", "\"HostEnvironmentInfo\""},
    .csv_columns = {"Mean", "Method", "Error"},
};

const struct format format_hyperfine_2 = {
    .name = "hyperfine",
    .program = "hyperfine",
    .json_keys = {"\"schema_version\""},
};

const struct format format_nvbench = {
    .name = "nvbench",
    .console_sign = "| GPU Time |",
    .console_hint = "run it with --json \"$SWEEPDIFF_OUT\"",
    .program = "nvbench",
    .json_keys = {"\"states\"", "\"nvbench\""},
};

/* Bitcoin Core's own template for nanobench. */
const struct format format_nanobench_bitcoin = {
    .name = "nanobench",
    .program = "nanobench",
    .csv_columns = {"median", "# Benchmark", "evals"},
};

const struct format format_bencher = {
    .name = "Bencher",
    .program = "bencher",
    .json_keys = {"\"value\""},
    .unsigned_json = true,
};

const struct format format_action_benchmark = {
    .name = "github-action-benchmark",
    .program = "action_benchmark",
    .json_keys = {"\"unit\""},
    .unsigned_json = true,
};
