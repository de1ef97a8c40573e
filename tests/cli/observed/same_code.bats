#!/usr/bin/env bats
# The same code is not timed, and a commit that changes nothing which was read is not built.
# shellcheck disable=SC2016 # the commands are for sweepdiff's shell to expand

load ../support/observed

setup() {
    new_c_project
}

@test "a change to a file that nothing reads is not built, and the answer is remembered" {
    edits B docs/notes more
    expect 0 sweepdiff compare --baseline A
    stdout_has "same code"
    counted 1 1
    between 0 A B
    json '[.same_code, .inputs_identical, .conclusive, .sweeps.measured]' '[true,false,true,0]'
    counted 0 0
    between 0 A B --refresh
    counted 1 1
}

@test "debug information, build ids and the worktree's path do not count; a constant does" {
    echo 'const char *where = DIR;' >src/where.c
    sed -i 's/cc -g/cc -g -Wl,--build-id -DDIR="\\"$PWD\\""/' .sweepdiff.yml
    commit "Know the folder" B
    sed -i '1i /* A comment moves every line. */' src/main.c
    commit "Comment" C
    between 0 B C
    json .same_code true
    counted 2 2
    costs D 130
    between 1 C D
    json .same_code false
}

@test "a static program is followed, and so is a library's code" {
    echo 'int open(const char *, int), read(int, char *, int), write(int, char *, int);
          int main(void) { char text[99]; write(1, text, read(open("cost", 0), text, 99)); }' >show.c
    printf 'marker,mean(L1_TO_L1)\np,100\n' >cost
    commit "Read the cost" B
    sed -i s/100/130/ cost
    commit "Slow" C
    between 1 B C --build 'cc -w -static -o show show.c' --run ./show

    library=(--build 'cc -g -shared -fPIC -Iinclude -o libm.so src/main.c; cc -o bench ./libm.so')
    edits D src/main.c '/* more */ typedef int unused;'
    between 0 C D "${library[@]}"
    json .same_code true
    costs E 130
    between 1 D E "${library[@]}"
}

@test "a program that is read as data counts whole" {
    edits B src/main.c 'struct { int a, b, c, d, e, f, g, h; } typedef large;'
    between 0 A B --build 'cc -g -fno-eliminate-unused-debug-types -Iinclude -o bench src/main.c' \
        --run './bench; cat bench >/dev/null'
    json .same_code false
}

@test "noise, --no-trace and --iterations measure the same code" {
    edits B docs/notes more
    between 0 A B --iterations 2
    counted 2 4
    between 0 A B --no-trace
    json '[.same_code, .counts.compared]' '[false,1]'
    between 0 A B
    json .same_code true
    expect 0 sweepdiff noise --json
    json '.sweeps.measured > 0' true
}

@test "a run that may depend on something unseen is measured" {
    edits B docs/notes more
    echo 0 >"$OUTSIDE/count"
    mkfifo "$OUTSIDE/pipe"
    for extra in '(: </dev/tcp/127.0.0.1/1) 2>/dev/null || true' ': <>"$OUTSIDE/pipe"' \
        'read -r n <"$OUTSIDE/count"; echo $((n + 1)) >"$OUTSIDE/count"' \
        'echo >>count; wc -l count >&2' 'echo >>count; stat count >&2' \
        'n=$(cat count 2>/dev/null || true); echo $((n + 1)) >count'; do
        between 0 A B --run "$extra; ./bench"
        json '[.same_code, .counts.compared]' '[false,1]'
    done
}

@test "so is one whose build changes a setting of the kernel" {
    edits B docs/notes more
    between 0 A B --build 'cc -Iinclude -o bench src/main.c; echo 1 >/sys/no-such-setting || true'
    json .same_code false
}

@test "what only a later run reads counts too" {
    printf 'marker,mean(L1_TO_L1)\np,100\n' >later
    commit "Add a file" B
    sed -i s/100/130/ later
    commit "Slow" C
    edits D docs/notes more
    run=(--run 'if [ -e warm ]; then cat later; else touch warm; ./bench; fi')
    between 1 B C "${run[@]}"
    between 0 C D "${run[@]}"
    json .same_code true
}

@test "a stored answer lasts only as long as the other files that the run read" {
    edits B docs/notes 'p,130'
    echo ./bench >"$OUTSIDE/script"
    between 0 A B --run 'source "$OUTSIDE/script"'
    echo 'echo "marker,mean(L1_TO_L1)"; grep p, docs/notes || echo p,100' >"$OUTSIDE/script"
    between 1 A B --run 'source "$OUTSIDE/script"'
}

@test "a new file under a wildcard, a header earlier in the path and a moved link are changes" {
    edits B src/early.c 'void _exit(int); int puts(const char *), fflush(void *);
        __attribute__((constructor)) static void early(void)
        { puts("marker,mean(L1_TO_L1)\np,130"); fflush(0); _exit(0); }'
    between 1 A B
    git checkout -q A
    edits C first/cost.h '#define COST 130'
    between 1 A C
    git checkout -q A
    echo '#define COST 130' >slow.h
    git mv include/cost.h fast.h
    mkdir -p include
    ln -s ../fast.h include/cost.h
    commit "Link" D
    ln -sf ../slow.h include/cost.h
    commit "Move the link" E
    between 1 D E
}

@test "a searched folder that becomes a link is a change" {
    edits B first/other.h ''
    edits C slow/cost.h '#define COST 130'
    git rm -qr first
    ln -s slow first
    commit "Link" D
    between 1 C D --build 'cp first/cost.h src || true; cc -Iinclude -o bench src/main.c'
}

@test "a folder that the build replaces by a link is followed" {
    costs B 130
    between 1 A B --build 'mkdir -p out/sub; ls out/sub; mv out old; mkdir out; ln -s ../include out/sub
        cc -Iout/sub -o bench src/main.c'
}

@test "a moved link to a script's interpreter is a change" {
    printf '#!interpreter\n' >script
    chmod +x script
    ln -s fast interpreter
    commit "Add a script" B
    ln -sf slow interpreter
    commit "Move the link" C
    between 1 B C --run ./script --build 'cc -Iinclude -o fast src/main.c
        sed s/100/130/ include/cost.h >src/cost.h; cc -o slow src/main.c'
}

@test "a file that is only examined, a folder that is moved and the commit itself are changes" {
    edits B docs/notes 'many more words'
    between 1 A B --build 'echo "#define COST $(stat -c %s docs/notes)" >src/cost.h; cc -o bench src/*.c'
    between 1 A B --build 'mv docs moved; echo "#define COST $(wc -c <moved/notes)" >src/cost.h; cc -o bench src/*.c'
    between 1 A B --build 'echo "#define COST $(git rev-list --count HEAD)" >src/cost.h; cc -o bench src/*.c'
}

@test "nothing is learnt from a build that found kept output" {
    printf '%s\n' 'bench: out/main.o; cc -o $@ $^' 'out/main.o: src/main.c; mkdir -p out; cc -Iinclude -c -o $@ $<' >Makefile
    printf '%s\n' 'build: echo build >>"$EVENTS"; make' 'run: ./bench' 'keep: [out]' >.sweepdiff.yml
    commit "Use make" B
    edits C Makefile '# one'
    edits D Makefile '# two'
    edits E include/cost.h '/* make does not look here */'
    between 0 B C
    between 0 B D
    counted 3
    between 0 D E
    counted 1
}

long_history() {
    for i in $(seq 24); do
        case $i in
        9) costs "c$i" 130 ;;
        5 | 17) edits "c$i" src/main.c "/* $i */" ;;
        *) edits "c$i" docs/notes "$i" ;;
        esac
    done
}

@test "history builds only the commits that change what was read, and replays" {
    long_history
    for builds in 4 0; do
        expect 1 sweepdiff history --range A..c24 --json
        json '[.changes[] | [.at, .delta_pct]]' "[[\"$(git rev-parse c9)\",30]]"
        counted $builds
    done
    expect 1 sweepdiff history --range A..c24
    stdout_has "23 commits, not timed"
}

@test "bisect builds no commit that is like one that it has seen" {
    long_history
    for _ in 1 2; do
        expect 1 sweepdiff bisect --good A --bad c24 --json
        json '[.culprits[].commit]' "[\"$(git rev-parse c9)\"]"
    done
    json .sweeps.measured 0
    (($(grep -c build "$EVENTS") <= 5))
    expect 0 sweepdiff bisect --good c9 --bad c24
    stdout_has "same code"
}

@test "another --parse or --metric builds nothing again, unless the worktree was touched" {
    costs B 130
    between 2 A B --parse '(nothing),(\d+)'
    counted 1
    between 1 A B --parse '(p),(\d+)'
    counted 1
    between 1 A B --metric 'mean(L1_TO_L1)'
    counted 0
    for program in "$SWEEPDIFF_HOME"/worktrees/*/tree/bench; do cp /bin/true "$program"; done
    between 1 A B
    counted 2
}

@test "a run that reads nothing of the commit is noted" {
    costs B 130
    between 0 A B --run 'printf "marker,mean(L1_TO_L1)\np,1\n"'
    stderr_has "reads no file of the commit"
}
