#!/usr/bin/env bats
# Results that share a name, or a log, never let a slowdown pass as missing and new.

load ../support/helpers

setup() {
    isolate
}

PARSE='(?<name>\w+): (?<value>\d+) (?<unit>ms)'

@test "lines whose prefix differs between the sides are paired by their order" {
    printf 'init: 5 ms\npid=101 sort: 10 ms\npid=102 sort: 20 ms\n' >old
    printf 'init: 5 ms\npid=201 sort: 10 ms\npid=202 sort: 200 ms\n' >new
    expect 1 sweepdiff diff old new --parse "$PARSE" --json
    json '[.counts.regressions, .counts.missing, .counts.new]' '[1,0,0]'
}

@test "a Go line that differs between the sides hides no slowdown" {
    printf 'pkg: x\nworkdir: /%s\nBenchmarkA-2 100 10 ns/op\nPASS\n' a b >old
    printf 'pkg: x\nworkdir: /%s\nBenchmarkA-2 100 100 ns/op\nPASS\n' c d >new
    expect 1 sweepdiff diff old new --json
    json '[.counts.regressions, .counts.missing, .counts.new]' '[2,0,0]'
}

@test "namesakes that also differ in another column are an error" {
    echo 'BenchmarkB-2 100 5 ns/op' | tee old >new
    printf 'workdir: /%s\nBenchmarkA-2 100 10 ns/op\n' a b >>old
    sed -i '1i pkg: x' new
    printf 'workdir: /%s\nBenchmarkA-2 100 100 ns/op\n' c d >>new
    expect 2 sweepdiff diff old new
    stderr_has "cannot pair the results named 'BenchmarkA-2'"
}

as_criterion() {
    printf '     Running benches/x.rs (target/release/deps/%s-0123456789abcdef)\nparse  time:   [1 ns %s ns 999 ns]\n' "$@"
}

@test "a name that is shared on one side only is an error, and a further namesake is new" {
    as_criterion a 10 >one
    as_criterion a 100 b 7 >two
    as_criterion c 1 b 7 a 100 >three
    expect 2 sweepdiff diff one two
    stderr_has "cannot pair the results named 'parse'"
    expect 2 sweepdiff diff two one
    expect 0 sweepdiff diff two three --json
    json '[.counts.regressions, .counts.missing, .counts.new]' '[0,0,1]'
}

@test "a prefix that differs in each run leaves the points whole, also from the cache" {
    git init -q repo
    cd repo
    local time
    for time in 10 100; do
        echo "echo pid=1\$\$ sort: $time ms; echo pid=2\$\$ sort: 5 ms" >bench.sh
        git add bench.sh
        git -c user.name=a -c user.email=a@example.com commit -qm "$time"
    done
    local runs
    for runs in --iterations=2 --max-iterations=8; do
        expect 1 sweepdiff compare "$runs" --baseline HEAD~1 --parse "$PARSE" --json --run 'sh bench.sh'
        json '[.counts.regressions, .counts.missing, .counts.new]' '[1,0,0]'
    done
    json '.points[0].current_runs | length > 3' true
}

@test "a console result gives way only to the JSON of its own executable" {
    local log='{"context":{"executable":"./%s"},"benchmarks":[{"name":"a","run_type":"iteration","real_time":5}]}
Running ./two\nBenchmark  Time  CPU  Iterations\na  %s ns  1 ns  100\n'
    # shellcheck disable=SC2059
    {
        printf "$log" one 100 >old && printf "$log" one 1000 >new
        printf "$log" two 100 >same_old && printf "$log" two 1000 >same_new
    }
    expect 1 sweepdiff diff old new
    expect 2 sweepdiff diff same_old same_new
    stderr_has "two results of one name"
    # shellcheck disable=SC2059
    printf "$log" two 5.01 >copy
    expect 0 sweepdiff diff copy copy --json
    json '[.counts.compared, (.notes[] | test("rounded copies"))]' '[1,true]'
}

@test "a console result gives way only to its own harness, and only with a like value" {
    local criterion='{"reason":"benchmark-complete","id":"a","typical":{"estimate":10.01,"unit":"ns"}}'
    local time
    for time in 10 100; do
        printf '%s\na: Mean +- std dev: %s ns +- 1 ns\n' "$criterion" $time >other$time
        printf '%s\na  time:   [1 ns %s ns 999 ns]\n' "$criterion" $time >own$time
    done
    expect 1 sweepdiff diff other10 other100 --json
    json '[.counts.compared, .points[].configuration.harness]' '[2,"pyperf"]'
    expect 0 sweepdiff diff own10 own10 --json
    json '[.counts.compared, (.notes[] | test("rounded copies"))]' '[1,true]'
    expect 2 sweepdiff diff own10 own100
    stderr_has "line 2: 'a' is also there as JSON"
}

@test "results that only their place tells apart must not differ in number" {
    printf 'a: Mean +- std dev: %s ns +- 1 ns\n' 100 >one
    printf 'a: Mean +- std dev: %s ns +- 1 ns\n' 100 10 >two
    printf 'a: Mean +- std dev: %s ns +- 1 ns\n' 1 10 90 >three
    local sides
    for sides in "one two" "two one" "two three" "three two"; do
        # shellcheck disable=SC2086
        expect 2 sweepdiff diff $sides
        stderr_has "only their order tells them apart"
    done
}

@test "either of two results with places can be confirmed alone" {
    git init -q .
    cat >bench <<'EOF'
echo >>"$HOME/runs"
noise=$(wc -l <"$HOME/runs")
printf 'a: Mean +- std dev: %s ns +- 1 ns\n' $(($(cat first) + noise)) $(($(cat second) + noise))
EOF
    echo 1000 | tee first >second && commit Start start
    local slow
    for slow in first second; do
        echo 1000 | tee first >second && echo 2000 >$slow && commit "Slow $slow"
        expect 1 sweepdiff compare --baseline start --run 'sh bench' --no-explain --json
        json '.counts.regressions' 1
    done
}

@test "Bencher's and github-action-benchmark's JSON are read beside a Go line" {
    local json
    for json in '[{"name":"x","unit":"ms","value":N}]' '{"x":{"latency":{"value":N}}}'; do
        printf 'BenchmarkB-2 100 5 ns/op\n%s\n' "${json/N/1}" >old
        printf 'BenchmarkB-2 100 5 ns/op\n%s\n' "${json/N/10}" >new
        expect 1 sweepdiff diff old new
    done
}

as_jmh_table() {
    printf 'Benchmark  Mode  Cnt  Score  Error  Units\nB.a  avgt  5  10.000 ± 0.1  ns/op\nB.a:gc.alloc.rate.norm  avgt  5  %s  B/op\n' "$1"
}

as_jmh_json() {
    printf '[{"jmhVersion":"1.37","benchmark":"B.a","mode":"avgt","primaryMetric":{"score":10,"scoreUnit":"ns/op"},"secondaryMetrics":{"gc.alloc.rate.norm":{"score":%s,"scoreUnit":"B/op"}}}]\n' "$1"
}

@test "JMH's allocations below one byte are none" {
    as_jmh_table '≈ 10⁻⁶' >none
    as_jmh_table '0.002 ± 0.001' >little
    as_jmh_table '24.000 ± 0.001' >some
    expect 0 sweepdiff diff none little
    expect 1 sweepdiff diff none some
    as_jmh_json 1.1e-6 >none
    as_jmh_json 0.002 >little
    as_jmh_json 24 >some
    expect 0 sweepdiff diff none little
    expect 1 sweepdiff diff none some
}

@test "hyperfine's exit codes on both sides point to --lenient" {
    echo '{"results":[{"command":"a","median":1,"exit_codes":[1]}]}' >old
    expect 2 sweepdiff diff old old
    stderr_has --lenient
    expect 0 sweepdiff diff old old --lenient
}
