#!/usr/bin/env bats
# What the command driver gives a build and a run.
# shellcheck disable=SC2016 # the commands are for sweepdiff's shell to expand

load ../support/project

setup() {
    new_project
    version B 1000 1200
}

@test "--run needs no configuration, from any folder of the repository" {
    rm .sweepdiff.yml
    cd bench
    expect 1 sweepdiff compare --baseline A --run bench/run --json
    json '[.test, .arch, .counts.regressions]' '["command","native",1]'
}

@test "the result file wins over stdout, and a run never finds the last one's" {
    between 1 A B --run 'test ! -e "$SWEEPDIFF_OUT"; bench/run >"$SWEEPDIFF_OUT"; echo chatter'
}

@test "arguments go to the end of the command, or where it puts them" {
    between 0 A B --iterations 1 --run 'bench/run | sed' -- 's/1200/1000/'
    between 0 A B --iterations 1 --run 'bench/run | sed "$@" | cat' -- -e 's/1200/1000/'
}

@test "warm-up runs follow each build and are thrown away" {
    between 0 A B --warmup 1 --iterations 1 --run \
        'if [ -e warm ]; then bench/run | sed s/1200/1000/; else touch warm; bench/run; fi'
    same "$(events run)" "A B A B"
}

@test "an overlay is copied into both sides, and a run cannot write through it" {
    mkdir corpus
    echo "500 500" >../costs
    ln -s ../../costs corpus/costs
    between 0 A B --overlay corpus --build 'cp corpus/costs bench/cycles; echo spoilt >corpus/costs' --json
    json '[.counts.compared, .counts.regressions]' '[2,0]'
    same "$(cat ../costs)" "500 500"
    between 2 A B --overlay corpse
    stderr_has "overlay" "corpse"
}

@test "kept build output survives a move, but not a failed build" {
    cat >.sweepdiff.yml <<'EOF'
tests:
  bench:
    keep: [obj]
    build: |
      mkdir -p obj; cat bench/name >>obj/built; test ! -e stray; touch stray
      echo "build $(paste -sd+ obj/built)" >>"$EVENTS"; [ "$(cat bench/name)" != D ]
    run: bench/run
    iterations: 1
EOF
    for name in C D E; do version $name 1000 1000; done
    between 1 A B
    between 0 A C
    between 2 A D
    between 0 A E
    same "$(events build)" "A B B+C B+C+D E"
}

@test "each side builds in a folder of its own" {
    between 1 A B --build 'cp bench/cycles "$SWEEPDIFF_BUILD_DIR"; cp bench/name "$TMPDIR"' \
        --run 'cp "$SWEEPDIFF_BUILD_DIR/cycles" "$TMPDIR/name" bench; bench/run'
    same "$(events run)" "A B B A A B B A B A"
}

@test "sides that build one absolute path do not run one binary" {
    binary=$BATS_TEST_TMPDIR/binary
    between 1 A B --run "$binary" \
        --build "sed \"s|<bench/cycles|<<<'\$(cat bench/cycles)'|\" bench/run >$binary; chmod +x $binary"
    stderr_has "both sides build '$binary'"
    stdout_has "+20.00%"
}

@test "a build that leaves the other side's binary in place is an error every time" {
    binary=$BATS_TEST_TMPDIR/binary
    for _ in 1 2; do
        between 2 A B --run "$binary" --build "[ -e $binary ] || cp bench/run $binary"
        stderr_has "both sides build" "SWEEPDIFF_BUILD_DIR"
    done
}

@test "--time measures the command: wall time, CPU time, and its own peak memory" {
    echo 'int main(void) { return 0; }' >bench/main.c
    commit "Do nothing" small
    echo 'static volatile char big[64 << 20];
          int main(void) { for (unsigned i = 0; i < sizeof big; i += 512) big[i] = 1; }' >bench/main.c
    commit "Use memory" big
    expect 1 sweepdiff compare --baseline small --build 'cc -o main bench/main.c' --run ./main \
        --time --iterations 3 --out-dir ../out --json
    json '.points[] | select(.run_type == "peak_memory") | [.status, .baseline < 32e6, .current > 64e6]' \
        '["regression",true,true]'
    same "$(tail -n +2 ../out/*.points.csv | cut -d, -f2 | sort | paste -sd ' ')" \
        "cpu_time peak_memory wall_time"
}

@test "free text is read from stderr, between progress lines" {
    between 1 A B --parse '(\w+) took ([\d.]+) (\w+)' --json \
        --run 'read -r _ n <bench/cycles; printf "10%%\r90%%\rsort took %s us\r100%%\n" "$n" >&2'
    json '.points[0] | [.marker, .unit, .baseline, .current]' '["sort","ns",1000000,1200000]'
}

@test "a shared folder, a script that is not executable and a quoted path are seen too" {
    shared="$BATS_TEST_TMPDIR/my build"
    mkdir "$shared"
    bake="sed \"s|<bench/cycles|<<<'\$(cat bench/cycles)'|\" bench/run >'$shared/b'"
    between 1 A B --iterations 1 --build "$bake" --run "bash '$shared/b'"
    between 1 A B --iterations 1 --build "$bake; chmod +x '$shared/b'" --run "PATH='$shared':\$PATH; ls '$shared' >&2; b"
}

@test "a log that build and run share does not cause a rebuild" {
    between 1 A B --run "wc -l '$EVENTS' >&2; bench/run"
    same "$(events build)" "A B"
}

@test "search paths into the checkout lead to each side's own files, and a named path is noted" {
    printf '#!/bin/sh\necho "marker,mean(X)"; echo X,100\n' >bench/tool
    chmod +x bench/tool
    commit "Add a tool" C
    sed -i s/100/200/ bench/tool
    commit "Slow it" D
    PATH=$PWD/bench:$PATH between 1 C D --run tool
    between 0 C D --run "$PWD/bench/tool"
    stderr_has "'$PWD/bench/tool' is in your checkout"
}

@test "a side's own folders in a result's names do not keep points apart" {
    between 1 A B --json --run 'bench/run | sed "s|TILE_LOOP|$PWD/a $SWEEPDIFF_BUILD_DIR/b|"'
    json '[.counts.compared, .points[0].marker]' '[2,"$PWD/a $SWEEPDIFF_BUILD_DIR/b"]'
}

@test "the floors of --time do not hide the benchmark's own short times" {
    between 1 A B --time --metric time_us --run-types time_us,time --iterations 1 \
        --run 'read -r _ n <bench/cycles; printf "name,time_us\nsort,%s\n" "$n"'
}

@test "an overlay that hides the change is noted" {
    between 0 A B --overlay bench/cycles
    stderr_has "the overlay hides a change" "bench/cycles"
}

@test "a make that keeps its objects outside the tree builds each side's own" {
    export OBJECT=$PWD/../object
    # shellcheck disable=SC2016 # for make
    printf '%s\n' 'program: $(OBJECT); cp $< $@' '$(OBJECT): cost; cp $< $@' >Makefile
    for cost in 1000 1500; do
        printf 'marker,mean(L1_TO_L1)\nTILE_LOOP,%s\n' $cost >cost
        commit "Cost $cost"
    done
    expect 1 sweepdiff compare --baseline HEAD~ --build 'make; sleep 0.02' --run 'cat program'
}
