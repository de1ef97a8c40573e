#!/usr/bin/env bats
# The check of the order of includes, which './dev lint' runs.

load ../support/helpers

setup() {
    without_sanitizers
    isolate
    export LC_ALL=C
    mkdir cmd lib cache sweeps tests docs
}

# includes FILE HEADER
includes() {
    mkdir -p "${1%/*}"
    echo "#include $2" >>"$1"
}

@test "a module includes only those below it" {
    local from to modules=(base results results/read report/draw stats repo device config cache
        drivers drivers/model drivers/llk measure measure/slurm report/comparison jobs/sweep
        jobs/bisect jobs/history cmd)
    for from in "${modules[@]}"; do
        [[ -d $from ]] || from=lib/$from
        for to in "${modules[@]}"; do includes "$from/${to/\//-}.c" "\"$to/a.h\""; done
    done
    expect 1 "$SOURCE_DIR/.ci/layers" .
    cut -d: -f1 <<<"${stderr:?}" | xargs rm
    diff <(for from in "${modules[@]}"; do
        [[ -d $from ]] || from=lib/$from
        (cd "$from" && echo "$from:" ./*.c)
    done | sed 's/\.c\b//g; s| \./| |g') - <<'END'
lib/base: base
lib/results: base results
lib/results/read: base results-read results
lib/report/draw: base report-draw results
lib/stats: base results-read results stats
lib/repo: base repo results-read results
lib/device: base device results-read results
lib/config: base config repo results-read results stats
cache: base cache config repo results-read results stats
lib/drivers: base cache config drivers repo results-read results stats
lib/drivers/model: base cache config device drivers-model drivers repo results-read results stats
lib/drivers/llk: base cache config drivers-llk drivers repo results-read results stats
lib/measure: base cache config drivers measure repo results-read results stats
lib/measure/slurm: base cache config drivers measure-slurm measure repo results-read results stats
lib/report/comparison: base cache config drivers measure repo report-comparison report-draw results-read results stats
lib/jobs/sweep: base cache config drivers-llk drivers-model drivers jobs-sweep measure repo results-read results stats
lib/jobs/bisect: base cache config drivers jobs-bisect jobs-sweep measure repo results-read results stats
lib/jobs/history: base cache config drivers jobs-history jobs-sweep measure repo results-read results stats
cmd: base cache cmd config drivers jobs-bisect jobs-history jobs-sweep measure-slurm measure repo report-comparison report-draw results-read results stats
END
    expect 0 "$SOURCE_DIR/.ci/layers" .
}

@test "a job draws only in report/, analyses without I/O, and tells no drivers apart" {
    includes lib/jobs/impact/report/page.c '"report/draw/html.h"'
    includes lib/drivers/registry.c '"drivers/llk/llk.h"'
    expect 0 "$SOURCE_DIR/.ci/layers" .
    includes lib/jobs/impact/analysis/costs.c '"base/fs.h"'
    echo 'if (job->driver == &driver_llk)' >cmd/sweep.c
    touch tests/{1..41}
    expect 1 "$SOURCE_DIR/.ci/layers" .
    stderr_has "costs.c:1: this folder does no I/O" "sweep.c:1: test a capability" "tests: 41 files"
}

@test "no spelling of a path gets past the check, nor does a new folder" {
    local header
    for header in '<measure/a.h>' '"../measure/a.h"' '"lib/measure/a.h"' '"./cmd/a.h"' '<../cmd/a.h>' \
        '"../../cache/a.h"' '"base/../jobs/sweep/a.h"' '"tests/unit/a.h"'; do
        includes lib/stats/bad.h "$header"
    done
    echo '  #  include"cmd/a.h"' >>lib/stats/bad.h
    includes sweeps/firmware/bad.h '"base/a.h"'
    includes lib/extra/bad.c '<stdio.h>'
    for header in '<sys/stat.h>' '"a.h"' '"../base/a.h"' '"sweeps/firmware/a.h"'; do
        includes lib/stats/good.c "$header"
    done
    expect 1 "$SOURCE_DIR/.ci/layers" .
    same "$(wc -l <<<"${stderr:?}")" 11
    stderr_has "bad.h:9: stats may not include cmd" "sweeps may not include base" "has no rank"
    neither_has good.c
}
