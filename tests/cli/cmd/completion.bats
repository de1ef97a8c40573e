#!/usr/bin/env bats
# The generated man page, and the completions in real shells on a terminal.

load ../support/helpers

setup() {
    without_sanitizers
    isolate
    sweepdiff generate "$HOME"
}

# Each line is what is typed before Tab, and after "=>" the words that the shell then runs.
cases() {
    cat <<'END'
compa => compare
black => blackhole
work => work
--vers => --version
help bis => help bisect
compare --basel => compare --baseline
compare --go => compare --go
bisect --go => bisect --good
wormhole --dirt => wormhole --dirty
--all --dirt => --all --dirty
compare qua => compare quasar
compare quasar qua => compare quasar qua
compare --arch bl => compare --arch blackhole
compare so => compare sort
wormhole perf_mat => wormhole perf_matmul
bisect --good v1.0 wormhole so => bisect --good v1.0 wormhole sort
compare --config other.yml el => compare --config other.yml elsewhere
new perf_mat => new perf_mat
new mine --from perf_sf => new mine --from perf_sfpu_unary
compare --baseline top => compare --baseline topic/fast
compare --baseline=top => compare --baseline=topic/fast
compare --baseline=main so => compare --baseline=main sort
compare --current odd => compare --current odd$(touch${IFS}pwned)
history --range v1.0..top => history --range v1.0..topic/fast
cache ve => cache verify
cache gc ve => cache gc ve
cache gc --older => cache gc --older-than
cache list --test so => cache list --test sort
list --na => list --names
compare --executor sl => compare --executor slurm
compare --fail-on noisy,mi => compare --fail-on noisy,missing
compare --run-types L1_TO_L1,MATH => compare --run-types L1_TO_L1,MATH_ISOLATE
compare --threshold so => compare --threshold so
sweep -k so => sweep -k so
diff old => diff old run.json
diff --metric a:higher x old => diff --metric a:higher x old run.json
diff --out-dir old => diff --out-dir old
diff --out-dir resu => diff --out-dir results
compare sort -- old => compare sort -- old run.json
compare sort -- --dirt => compare sort -- --dirt
END
}

# completes SHELL SETUP: types every case at that shell's prompt.
completes() {
    git init -q
    expect 0 sweepdiff init
    echo 'tests: {sort: {run: ./sort}}' >.sweepdiff.yml
    echo 'tests: {elsewhere: {run: ./sort}}' >other.yml
    mkdir results
    touch "old run.json"
    commit "Start" v1.0
    git branch topic/fast
    # shellcheck disable=SC2016 # a name that must not be expanded
    git branch 'odd$(touch${IFS}pwned)'

    {
        echo "$2"
        # shellcheck disable=SC2016 # for that shell to expand
        echo 'show() { shift; echo "$*" >>~/completed; }'
        cases | sed 's/\(.*\) => .*/sweepdiff \1\t\x01show /'
        echo exit
    } | TERM=xterm INPUTRC=/dev/null timeout 120 script -qec "$1" /dev/null >~/screen
    diff <(cases | sed 's/.* => //') <(sed 's,/$,,' ~/completed)
    [[ ! -e pwned ]]
}

@test "bash completes commands, flags, archs, refs, tests and files" {
    completes 'bash --norc -i' 'source ~/sweepdiff.bash'
}

@test "zsh completes them too" {
    mv ~/sweepdiff.zsh ~/_sweepdiff
    # shellcheck disable=SC2016 # for zsh to expand
    completes 'zsh -fi' 'bindkey -e; fpath=(~ $fpath); autoload compinit; compinit -u -D'
}

@test "the man page is clean, and it and the completions hold every command and flag of the help" {
    expect 0 mandoc -Tlint ~/sweepdiff.1
    local page command flag file flags=0
    page=$(mandoc -Tascii ~/sweepdiff.1 | sed 's/.\x08//g')
    [[ $page == *"$(sweepdiff --version)"* && $page != *"sweepdiff worker"* ]]
    for command in $(commands); do
        [[ $page == *"sweepdiff $command"* ]] || fail "the page lacks $command"
        sweepdiff "$command" --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' >flags
        for file in ~/sweepdiff.{bash,zsh}; do
            sed -n "/^    $command)/,/;;/s/^ *'\?\*\?\(--[a-z-]*\).*/\1/p" "$file" |
                diff - <(cat flags && echo --help)
        done
        for flag in $(<flags); do
            [[ $page =~ $'\n'\ +(-.,\ )?${flag}[[:space:]] ]] || fail "the page lacks $flag"
            ((++flags))
        done
    done
    ((flags > 100))
}
