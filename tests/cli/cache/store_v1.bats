#!/usr/bin/env bats
# Every release must open, and reuse, the store that release 0.1.0 wrote.

load ../support/helpers
load ../support/faults
load ../support/store_v1

# The project's build fails unless MAY_RUN is set, so whatever passes here has measured nothing.
setup() {
    isolate
    v1_project
    mkdir "$SWEEPDIFF_HOME"
    cp -r "$SOURCE_DIR"/tests/cli/fixtures/store-v1/{store,nights} "$SWEEPDIFF_HOME"
}

# replays STATUS 'ARGUMENTS' POINT...: each point is its marker, run type, current and baseline.
replays() {
    # shellcheck disable=SC2086 # several arguments
    expect "$1" preloaded machine compare $2 --baseline A --current B --out-dir ../out --json
    json '[.sweeps.measured, .host]' '[0,"rig"]'
    same "$(tail -n +2 ../out/regression_report.points.csv | cut -d , -f 1-4 | LC_ALL=C sort)" \
        "$(printf '%s\n' "${@:3}" | LC_ALL=C sort)"
}

@test "all of it is listed and sound, and gc keeps all of it" {
    expect 0 sweepdiff cache gc
    diff -r -x locks -x .gitattributes "$SOURCE_DIR/tests/cli/fixtures/store-v1" "$SWEEPDIFF_HOME"
    expect 0 sweepdiff cache verify --json
    json .findings '[]'
    json '.checked | add' "$(find "$SWEEPDIFF_HOME"/{store,nights} -type f | wc -l)"
    json '.checked | keys' '["confirming_runs","explanations","nights","records","runs"]'
    expect 0 sweepdiff cache list --json
    json '.tests | map("\(.arch)/\(.test):\(.runs)") | join(" ")' \
        "native/creep:2 board/gbench:2 native/go:2 native/noisy:10 wormhole/perf_spin:2 \
native/plain:2 native/sweep:2 native/text:4 native/timed:2"
}

# So low a max_age lets no run be reused but through a record.
@test "each of its comparisons is replayed with the values that were measured" {
    replays 1 'sweep --max-age 1ms' TILE_LOOP,L1_TO_L1,{1500\,1000,2000.25\,2000.25} \
        TILE_LOOP,PACK_ISOLATE,40,40 INIT,{PACK_ISOLATE\,0\,0,L1_TO_L1\,\,} \
        KERNEL,{L1_TO_L1\,80\,80,PACK_ISOLATE\,7\,7}
    grep -q '^TILE_LOOP,L1_TO_L1,1500,1000,50.00,500,add,True,8,' ../out/*.points.csv
    grep -q '^INIT,L1_TO_L1,,,,,mül,False,8,invalid,' ../out/*.points.csv
    replays 1 'go --max-age 1ms' \
        BenchmarkSort/n=8-4,{ns/op\,1500\,1000,MB/s\,12500000\,12500000,allocs/op\,3\,3}
    grep -q ',sort,unchanged,B/s,higher,' ../out/*.points.csv
    replays 1 'gbench --max-age 1ms' BM_copy,real_time,,1100 BM_copy,cpu_time,,1000
    json .counts.failed 2
    replays 0 'plain --max-age 1ms' get,latency_ms,{1500000000\,1000000000,3000000\,3000000}
    replays 0 'timed --max-age 1ms' timed,wall_time,10665229,10688261 \
        timed,peak_memory,3043328,3067904 timed,cpu_time,1977000,2020999
    replays 1 'text --max-age 1ms' parse,time,1500000,1000000
    stderr_has "refreshed since"
    replays 1 'noisy --max-age 1ms --max-iterations 25' \
        TILE_LOOP,L1_TO_L1,1500,1000 INIT,L1_TO_L1,100,100
    json .sweeps.reused 10
}

@test "its runs serve a new comparison" {
    replays 0 'text --threshold 60% --max-age 99999d' parse,time,1500000,1000000
    same "$(grep -rl '/000002-000001-' "$SWEEPDIFF_HOME/store/v1/comparisons" | wc -l)" 2
}

@test "the next night goes on from its nights, and adds to the drift that they saw" {
    v1_version C 2100 false
    MAY_RUN=yes expect 1 preloaded machine history creep --range B..C --since-last --json
    json '.creep | map([.kind, .delta_pct])' '[["regression",5.24]]'
}
