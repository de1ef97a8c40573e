#!/usr/bin/env bats
# The check of the order of includes, which './dev lint' runs.

load ../support/helpers

setup() {
    plain_pass_only
    isolate
    mkdir cmd lib cache sweeps
}

# includes FILE HEADER
includes() {
    mkdir -p "${1%/*}"
    echo "#include $2" >>"$1"
}

@test "a module includes only those below it" {
    local from to modules=(base results stats repo config device cache drivers jobs report cmd)
    for from in "${modules[@]}"; do
        [[ -d $from ]] || from=lib/$from
        for to in "${modules[@]}"; do includes "$from/$to.c" "\"$to/a.h\""; done
    done
    expect 1 "$SOURCE_DIR/.ci/layers" .
    cut -d: -f1 <<<"${stderr:?}" | xargs rm
    diff <(for from in lib/* cache cmd; do (cd "$from" && echo "$from:" *); done | sed 's/\.c\b//g') - <<'END'
lib/base: base
lib/config: base config results stats
lib/device: base device results
lib/drivers: base cache config device drivers repo results stats
lib/jobs: base cache config device drivers jobs repo results stats
lib/repo: base repo results
lib/report: base cache config device drivers jobs repo report results stats
lib/results: base results
lib/stats: base results stats
cache: base cache config device repo results stats
cmd: base cache cmd config device drivers jobs repo report results stats
END
    expect 0 "$SOURCE_DIR/.ci/layers" .
}

@test "no spelling of a path gets past the check, nor does a new folder" {
    local header
    for header in '<report/a.h>' '"../report/a.h"' '"lib/report/a.h"' '"./cmd/a.h"' '<../cmd/a.h>' \
        '"../../cache/a.h"' '"base/../jobs/a.h"' '"tests/unit/a.h"'; do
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
