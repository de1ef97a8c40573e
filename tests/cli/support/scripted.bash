# The small project, with a benchmark whose two costs a test can script run by run.

load "${BASH_SOURCE[0]%/*}/project"

# Before it prints, the benchmark sources $SCRIPT, which may change $small and $large. There $name
# is the version, $n counts all runs from 0, $k counts that version's, and "interrupt" is Ctrl-C.
new_scripted_project() {
    new_project
    export SCRIPT=$BATS_TEST_TMPDIR/script RUNS=$BATS_TEST_TMPDIR/runs
    touch "$SCRIPT" "$RUNS"
    cat >bench/run <<'END'
#!/usr/bin/env bash
read -r name <bench/name
read -r small large <bench/cycles
n=0 k=0
while read -r earlier; do
    n=$((n + 1))
    [[ $earlier != "$name" ]] || k=$((k + 1))
done <"$RUNS"
interrupt() {
    kill -TERM "$(<"$RUNS.pid")"
    exec sleep 600
}
source "$SCRIPT"
echo "$name" >>"$RUNS"
echo "run $name" >>"$EVENTS"
echo 'tile_cnt,marker,mean(L1_TO_L1)'
[[ -z $small ]] || echo "8,TILE_LOOP,$small"
[[ -z $large ]] || echo "16,TILE_LOOP,$large"
END
    git tag -d A >/dev/null
    version A 1000 1000
}

# script LINE...
script() {
    printf '%s\n' "$@" >"$SCRIPT"
}

# until_interrupted ARGUMENT...: runs sweepdiff, which the script must interrupt.
until_interrupted() {
    # shellcheck disable=SC2016
    expect 143 bash -c 'echo $$ >"$RUNS.pid"; exec sweepdiff "$@"' bash "$@"
}
