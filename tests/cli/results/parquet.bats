#!/usr/bin/env bats
# Parquet files, the table that Tenstorrent's CI publishes, each chip's threshold, and points' ids.

load ../support/helpers

setup() {
    isolate
    PATH=$PATH:$SOURCE_DIR/build/duckdb/bin
}

need_duckdb() {
    command -v duckdb >/dev/null || skip "duckdb is absent"
}

# report FOLDER CYCLES: two modules as the harness writes them. One point takes CYCLES, not 1000.
report() {
    mkdir -p "$1/perf_add" "$1/perf_mul"
    printf '%s\n' 'tile_cnt,fast,scale,marker,mean(L1_TO_L1),TEXT_SIZE(L1_TO_L1)' \
        "8,True,0.5,TILE_LOOP,$2,99" '16,False,1e-05,TILE_LOOP,2000.0,99' >"$1/perf_add/perf_add.csv"
    printf '%s\n' 'mode,partial,marker,mean(L1_TO_L1),mean(MATH_ISOLATE)' \
        'None,1,INIT,300.0,30.0' 'Row,0,INIT,400.0,40.0' >"$1/perf_mul/perf_mul.csv"
}

# rows ARCH CYCLES [RUN [COMMIT]]: the same run in the wide table, as a query.
rows() {
    echo "SELECT * EXCLUDE (l1, math), l1::DOUBLE AS \"mean(L1_TO_L1)\",
                 math::DOUBLE AS \"mean(MATH_ISOLATE)\", NULL::DOUBLE AS \"mean(PACK_ISOLATE)\",
                 NULL::BIGINT AS unused, '${4:-abc}' AS commit_sha, '$1' AS arch,
                 '${3:-run$2}' AS run_id, now() AS timestamp, 'nightly' AS pipeline, NULL AS pr_number
          FROM (VALUES ('TILE_LOOP', 8::DOUBLE, true, 0.5::DOUBLE, NULL, NULL, $2, NULL, 'perf_add'),
                       ('TILE_LOOP', 16, false, 1e-5, NULL, NULL, 2000, NULL, 'perf_add'),
                       ('INIT', NULL, NULL, NULL, NULL, true, 300, 30, 'perf_mul'),
                       ('INIT', NULL, NULL, NULL, 'Row', false, 400, 40, 'perf_mul'))
               t(marker, tile_cnt, fast, scale, mode, partial, l1, math, test_name)"
}

# parquet FILE QUERY...
parquet() {
    local query union=$2
    for query in "${@:3}"; do union+=" UNION ALL $query"; done
    duckdb -c "COPY ($union) TO '$1' (FORMAT parquet, COMPRESSION zstd)"
}

id_of() {
    printf %s "$1" | sha256sum | cut -c1-12
}

counts_are() {
    json '.counts | [.compared, .regressions, .new, .missing]' "$1"
}

@test "a published Parquet file pairs with the reports of its run, on either side and under any name" {
    need_duckdb
    report csv 1200
    parquet night.parquet "$(rows wormhole 1000)"
    printf '.output %s\nnonsense;\n' "$PWD/was-read" >"$HOME/.duckdbrc"
    expect 1 sweepdiff diff night.parquet csv --json
    counts_are '[6,1,0,0]'
    json '[.notes, .rule.arch, .points[0].test_module, .points[0].point_id]' \
        "[[],\"wormhole\",\"perf_add\",\"$(id_of 'perf_add|TILE_LOOP|L1_TO_L1|fast=True,scale=0.5,tile_cnt=8')\"]"
    [[ ! -e was-read ]]
    rm "$HOME/.duckdbrc"

    parquet 'other1.parquet' "$(rows wormhole 1)"
    cp night.parquet "other[1].parquet"
    cp night.parquet "it's'); --"
    for name in "other[1].parquet" "it's'); --" <(cat night.parquet); do
        expect 0 sweepdiff diff csv "$name" --json
        counts_are '[6,0,0,0]'
        json '.points[0].current' 1000
    done

    parquet plain.parquet "SELECT 'sort' AS name, 5 AS ms"
    expect 2 sweepdiff diff plain.parquet plain.parquet
    stderr_has "its columns are 'name,ms'" --metric
    expect 0 sweepdiff diff plain.parquet plain.parquet --metric ms
}

@test "a file's runs are repeats, its chips are kept apart, and several commits are refused" {
    need_duckdb
    report csv 1000
    parquet runs.parquet "$(rows wormhole 1010)" "$(rows wormhole 1020)" "$(rows wormhole 1500)"
    expect 0 sweepdiff diff csv runs.parquet --json
    json '[.notes, (.unchanged[0] | .current, .current_spread.repeats)]' '[[],1020,3]'

    parquet commits.parquet "$(rows wormhole 1000 a old)" "$(rows wormhole 1500 b new)"
    expect 2 sweepdiff diff csv commits.parquet
    stderr_has "several commits" "'old' and 'new'"
    expect 1 sweepdiff diff csv commits.parquet --metric commit_sha:ignore

    mkdir new
    parquet old.parquet "$(rows wormhole 1000)" "$(rows blackhole 1000 b other)"
    parquet new/w.parquet "$(rows wormhole 1018)"
    parquet new/b.parquet "$(rows blackhole 1018)"
    expect 1 sweepdiff diff old.parquet new --arch-threshold blackhole=1.5%,wormhole=2% --json
    counts_are '[12,1,0,0]'
    json '.points[0].configuration.arch' blackhole
    expect 0 sweepdiff diff old.parquet new --arch-threshold blackhole=1.5% --arch wormhole --json
    counts_are '[6,0,0,0]'
    expect 2 sweepdiff diff old.parquet csv
    stderr_has "cannot tell which chip 'csv/perf_add/perf_add.csv' is from" --arch
    expect 2 sweepdiff diff new/w.parquet new/b.parquet
    stderr_has "the baseline is from wormhole, and the current side from blackhole"
    expect 2 sweepdiff diff new/w.parquet csv --arch quasar
    stderr_has "has no results from quasar"
    expect 0 sweepdiff diff new/w.parquet csv --arch-threshold wormhole=9%
    stderr_has "does not name its chip, and gets the threshold of the other results' chip, wormhole"
}

@test "a damaged Parquet file is an error, in a folder too" {
    need_duckdb
    report csv 1000
    parquet good.parquet "$(rows wormhole 1000)"
    head -c -9 good.parquet >csv/more.parquet
    expect 2 sweepdiff diff good.parquet csv
    stderr_has "csv/more.parquet" "cut off"
    { head -c 900 good.parquet && tail -c 8 good.parquet; } >csv/more.parquet
    expect 2 sweepdiff diff good.parquet csv
    stderr_has "csv/more.parquet" "damaged Parquet file"
    { echo 'Not Found' && tail -c +10 good.parquet; } >csv/more.parquet
    expect 2 sweepdiff diff good.parquet csv
    stderr_has "csv/more.parquet"
}

@test "history reads an archive that moves from CSV to Parquet, with each chip's threshold" {
    need_duckdb
    local night
    mkdir nights
    parquet slow.parquet "$(rows wormhole 1030)" "$(rows blackhole 1000)"
    for night in {1..8}; do
        report "nights/0$night" 1000
        cp slow.parquet "nights/1$night.parquet"
    done
    expect 2 sweepdiff history --results nights
    stderr_has "choose one with --arch"
    expect 1 sweepdiff history --results nights --arch wormhole --arch-threshold wormhole=2% --json
    json '[(.changes[] | .at, .points, .largest[0].point_id), .vanished, .appeared]' \
        "[\"11.parquet\",1,\"$(id_of 'perf_add|TILE_LOOP|L1_TO_L1|fast=True,scale=0.5,tile_cnt=8')\",[],[]]"
}

@test "the harness's Parquet copy of a run is not a second run, and so needs no duckdb" {
    local binary place
    binary=$(command -v sweepdiff)
    report old 1000
    report runs/mine 1200
    ln -s runs/mine latest
    printf 'PAR1\25\0\0\0\0\0PAR1' | tee runs/mine/mine.parquet old/33465-wormhole-4.parquet \
        >old/local-20260901T035329Z.parquet
    for place in latest 'latest/*'; do
        expect 1 env PATH=/nowhere "$binary" diff old "$place" --json
        json '[.notes, .counts.regressions]' '[[],1]'
    done
    rm -r runs/mine/perf_*
    expect 2 env PATH=/nowhere "$binary" diff old latest
    stderr_has "latest/mine.parquet" "the duckdb program"
}

# night DAY ARCH CYCLES [COLUMN CELL]: a file of the gate's archive, which has one for each chip.
night() {
    printf '%s\n' "test_name,run_id,arch,marker,mean(L1_TO_L1)${4:+,$4}" "perf_add,$1,$2,INIT,$3${5:+,$5}" \
        "perf_add,$1,$2,KERNEL,500${5:+,$5}" >"nights/llk_perf_nightly-202609$1-7-$2.csv"
}

@test "history follows each chip through an archive in which their files take turns" {
    local day kinds='[.changes, .failed, .vanished, .appeared | map(.at[23:])]'
    mkdir nights
    for day in {10..19}; do
        night "$day" blackhole 1000
        night "$day" wormhole 2000
    done
    expect 0 sweepdiff history --results nights --fail-on missing --json
    json "$kinds" '[[],[],[],[]]'
    night 19 blackhole nan
    expect 1 sweepdiff history --results nights --json
    json "$kinds" '[[],["19-7-blackhole.csv"],[],[]]'
    rm nights/*19-7-blackhole.csv
    expect 1 sweepdiff history --results nights --fail-on missing --json
    json "$kinds" '[[],[],["18-7-wormhole.csv"],[]]'

    for day in {19..26}; do
        night "$day" blackhole 1200 loops 4
        night "$day" wormhole 2000 loops 4
    done
    expect 1 sweepdiff history --results nights --json
    json "$kinds" '[["19-7-blackhole.csv"],[],[],[]]'
}

@test "without duckdb, a Parquet file is one clear error and never a lost night" {
    local binary
    binary=$(command -v sweepdiff)
    report nights/1 1000
    report nights/2 1000
    printf 'PAR1\25\0\0\0\0\0PAR1' >nights/3.parquet
    expect 2 env PATH=/nowhere "$binary" diff nights/1 nights/3.parquet
    stderr_has "the duckdb program, which is not on PATH" duckdb-cli
    expect 2 env PATH=/nowhere "$binary" history --results nights
    stderr_has "the duckdb program, which is not on PATH"
}

@test "files of an unknown chip get the strictest threshold, and a misspelt chip is an error" {
    report old 1000
    report new 1018
    printf 'arch: wormhole\narch_thresholds: {blackhole: 1.5%%, Wormhole: 2%%}\n' >rule.yml
    expect 1 sweepdiff diff old new --config rule.yml
    stdout_has "more than 1.5% on an unknown chip"
    stderr_has "the strictest threshold holds"
    expect 0 sweepdiff diff old new --config rule.yml --arch wormhole --json
    json '.rule | [.threshold, .arch, .arch_thresholds.blackhole]' '[0.02,"wormhole",0.015]'
    expect 0 sweepdiff diff old new --config rule.yml --arch native
    stdout_has "5% without a chip (1.5% for blackhole, 2% for wormhole)"
    expect 0 sweepdiff diff old new --config rule.yml --arch blackhole --module-threshold perf_add=3%
    expect 2 sweepdiff diff old new --arch-threshold blackhol=1%
    stderr_has "'blackhol' is no chip" "wormhole, blackhole, quasar"
    expect 2 sweepdiff diff old new --arch wormhol
    stderr_has "no such chip"
}

@test "a report without a chip pairs with one that has its own spelling of it" {
    report old 1000
    report new 1200
    sed -i '1s/^/arch,/; 2,$s/^/Wormhole_B0,/' old/*/*.csv
    expect 1 sweepdiff diff old new --json
    counts_are '[6,1,0,0]'
}

@test "compare, its replay, bisect and history use the threshold of the chip that they measure" {
    git init -q
    printf '%s\n' 'arch_thresholds: {blackhole: 1.5%, wormhole: 2%}' 'tests:' \
        '  add: {run: cat add.csv, iterations: 1}' >.sweepdiff.yml
    printf 'marker,mean(L1_TO_L1)\nINIT,1000\n' >add.csv
    commit Start old
    sed -i s/1000/1018/ add.csv
    commit Slower
    for _ in measured replayed; do
        expect 0 sweepdiff compare add --arch wormhole --baseline old
        stdout_has "2% on wormhole"
        expect 1 sweepdiff compare add --arch blackhole --baseline old
    done
    expect 1 sweepdiff compare add --arch wormhole --baseline old --arch-threshold wormhole=1%
    expect 1 sweepdiff compare add --arch n150 --baseline old
    stderr_has "the arch 'n150' is no known chip"
    expect 0 sweepdiff bisect add --arch wormhole --good old --bad HEAD
    expect 1 sweepdiff bisect add --arch blackhole --good old --bad HEAD
    expect 0 sweepdiff history add --arch wormhole --range old..HEAD
    expect 1 sweepdiff history add --arch blackhole --range old..HEAD
    stdout_has "1.5% on blackhole"
}

@test "a point's id depends on its names alone, and is the same in JSON and CSV" {
    report old 1000
    mkdir new
    printf '%s\n' 'mean(L1_TO_L1);marker;scale;test_module;fast;tile_cnt;unused' \
        '2500;TILE_LOOP;0,00001;perf_add;FALSE;16,0;' '1000,5;TILE_LOOP;0,5;perf_add;TRUE;8;' >new/all.csv
    local wanted
    wanted=$(
        id_of 'perf_add|TILE_LOOP|L1_TO_L1|fast=False,scale=1e-05,tile_cnt=16'
        id_of 'perf_add|TILE_LOOP|L1_TO_L1|fast=True,scale=0.5,tile_cnt=8'
        for type in L1_TO_L1 MATH_ISOLATE; do
            id_of "perf_mul|INIT|$type|partial=1"
            id_of "perf_mul|INIT|$type|mode=Row,partial=0"
        done
    )
    expect 1 sweepdiff diff old new --out-dir out --json
    same "$(jq -r '(.points + .unchanged)[].point_id' <<<"$output" | sort)" "$(sort <<<"$wanted")"
    expect 0 sweepdiff diff new old --out-dir back
    for folder in out back; do
        same "$(awk -F, 'NR > 1 { print $NF }' "$folder/regression_report.points.csv" | sort)" "$(sort <<<"$wanted")"
    done
    same "$(awk -F, '{ print $NF }' out/regression_report.regressions.csv | xargs)" \
        "sweepdiff.point_id $(head -1 <<<"$wanted")"
}
