# A small project whose benchmark reports the cycles written in bench/cycles, and logs what it does.

load "${BASH_SOURCE[0]%/*}/helpers"

# Leaves the test in a repository with one commit, tagged A, in which both points cost 1000 cycles.
# It is not traced, so every run in its log is a timed one.
new_project() {
    isolate
    export EVENTS=$BATS_TEST_TMPDIR/events
    : >"$EVENTS"
    git init -q
    mkdir bench
    cat >bench/run <<'EOF'
#!/usr/bin/env bash
echo "run $(cat bench/name)" >>"$EVENTS"
read -r small large <bench/cycles
echo 'tile_cnt,marker,mean(L1_TO_L1)'
echo "8,TILE_LOOP,$small"
echo "16,TILE_LOOP,$large"
EOF
    chmod +x bench/run
    cat >.sweepdiff.yml <<'EOF'
no_trace: true
tests:
  bench:
    paths: [bench]
    build: echo "build $(cat bench/name)" >>"$EVENTS"
    run: bench/run
EOF
    version A 1000 1000
}

# version NAME SMALL LARGE: commits those costs and tags the commit.
version() {
    echo "$1" >bench/name
    echo "$2 $3" >bench/cycles
    commit "Version $1" "$1"
}

# Prints the versions that were built or run since the last call, in order: "A B A B".
events() {
    sed -n "s/^$1 //p" "$EVENTS" | paste -sd ' '
    sed -i "/^$1 /d" "$EVENTS"
}

# between STATUS BASELINE CURRENT [OPTION...]: compares the test "bench".
between() {
    expect "$1" sweepdiff compare bench --baseline "$2" --current "$3" "${@:4}"
}

# From the next version on, Sort takes SMALL ns and Copy LARGE ns, both 1 ns more with each run.
drifting_benchmark() {
    cat >bench/run <<'EOF'
#!/usr/bin/env bash
echo "run $(cat bench/name)" >>"$EVENTS"
read -r small large <bench/cycles
runs=$(grep -c ^run "$EVENTS")
echo "BenchmarkSort 1 $((small + runs)).25 ns/op"
((large == 1)) || echo "BenchmarkCopy 1 $((large + runs)).25 ns/op"
EOF
}
