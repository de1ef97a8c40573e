#!/usr/bin/env bats
# Each side runs its own code, or there is no verdict; and nothing of a run is left for the next.
# shellcheck disable=SC2016,SC2028 # the texts are for other programs to expand

load ../support/observed

setup() {
    new_c_project
}

@test "a program that only a Makefile and a script name is each side's own" {
    printf '%s\n' '$(OUTSIDE)/bench: src/main.c include/cost.h; cc -Iinclude -o $@ $<' >Makefile
    echo 'exec "$OUTSIDE/bench"' >start
    commit "Build outside" B
    costs C 130
    costs D 170
    between 1 B C --build make --run 'bash start'
    stderr_has "both sides build '$OUTSIDE/bench'"
    # The pooled trees' sources are now older than the program.
    between 1 B C --build make --run 'bash start' --refresh
    between 1 B D --build make --run 'bash start'
    json '.points[0] | [.baseline, .current]' '[100,170]'
    between 2 B D --build make --run 'bash start' --time --meter cpu
    stderr_has "cannot run at once" "$OUTSIDE/bench"
}

@test "so is one that the run itself builds, a link, and a folder that is moved into place" {
    printf '%s\n' '$(OUTSIDE)/bench: src/main.c include/cost.h; cc -Iinclude -o $@ $<' >Makefile
    commit "Build outside" B
    costs C 130
    between 1 B C --build true --run 'make -s; cd "$OUTSIDE"; ./bench'
    build='cc -Iinclude -o bench src/main.c; cd "$OUTSIDE"'
    between 1 B C --build "$build"'; ln -sf "$OLDPWD/bench" link' --run 'cd "$OUTSIDE"; ./link'
    between 1 B C --build "$build"'; mkdir new; cp "$OLDPWD/bench" new; rm -rf bin; mv new bin' \
        --run 'cd "$OUTSIDE"; bin/bench'
}

@test "a build that leaves the other side's program, object or data in place is refused every time" {
    costs B 130
    refused() {
        for _ in 1 2; do
            between 2 A B --build "$2" --run "$3"
            stderr_has "both sides build '$OUTSIDE/$1'" SWEEPDIFF_BUILD_DIR
        done
    }
    refused a '[ -e "$OUTSIDE/a" ] || cc -Iinclude -o "$OUTSIDE/a" src/main.c' '"$OUTSIDE/a"'
    refused b 'cc -Iinclude -o b src/main.c; [ -e "$OUTSIDE/b" ] || cp b "$OUTSIDE"' '"$OUTSIDE/b"'
    refused e 'cc -Iinclude -o e src/main.c; ln e "$OUTSIDE" || true' '"$OUTSIDE/e"'
    refused c.o '[ -e "$OUTSIDE/c.o" ] || cc -Iinclude -c -o "$OUTSIDE/c.o" src/main.c; cc "$OUTSIDE/c.o"' ./a.out
    refused d '[ -e "$OUTSIDE/d" ] || sed "s/.* /p,/" include/cost.h >"$OUTSIDE/d"' \
        'echo "marker,mean(L1_TO_L1)"; cat "$OUTSIDE/d"'
}

@test "an installed file that the run only examines is each side's own, and keeps its date" {
    echo 'COST = 100' >cost.py
    echo 'import cost; print(f"marker,mean(L1_TO_L1)\np,{cost.COST}")' >show.py
    commit "Add modules" B
    echo 'COST = 100 + 30' >cost.py
    commit "Slow" C
    # As pip does, with dates that are seconds apart.
    between 1 B C --build 'cp *.py "$OUTSIDE"; cd "$OUTSIDE"; touch -d "@$(wc -c <cost.py)" *.py
            /usr/bin/python3 -S -m compileall -fq .' \
        --run 'cd "$OUTSIDE"; /usr/bin/python3 -SBvc "import show" 2>>"$EVENTS"'
    same "$(grep -c "bytecode is stale" "$EVENTS")" 0
    between 1 B C --build 'cp cost.py "$OUTSIDE/sized"' \
        --run 'echo "marker,mean(L1_TO_L1)"; stat -c p,%s "$OUTSIDE/sized"'
}

@test "a plugin or setting that only the other side installs is refused every time" {
    edits B plugins/slow.sh $'#!/bin/sh\ncost=130'
    git checkout -q A
    edits C plugins/settings cost=130
    refused() {
        for _ in 1 2; do
            between 2 A "$1" --build '[ ! -e plugins ] || cp plugins/* "$OUTSIDE"' --run "cost=100
                for file in $3; do [ ! -e \$file ] || source \$file; done
                printf 'marker,mean(L1_TO_L1)\np,%s\n' \$cost"
            stderr_has "'$OUTSIDE/$2'" SWEEPDIFF_BUILD_DIR
        done
    }
    refused B slow.sh '"$OUTSIDE"/*.sh'
    refused C settings '"$OUTSIDE"/settings'
}

@test "a timeout ends a run that ignores SIGTERM and keeps leaving orphans" {
    costs B 130
    between 2 A B --build true --timeout 1 --no-trace \
        --run 'trap "" TERM; for _ in $(seq 150); do (true &); sleep 0.2; done; : >"$OUTSIDE/ended"'
    [[ ! -e $OUTSIDE/ended ]]
}

@test "a link that leads into the other side's worktree is refused" {
    costs B 130
    between 2 A B --run '"$OUTSIDE/link"' \
        --build 'cc -Iinclude -o bench src/main.c; [ -L "$OUTSIDE/link" ] || ln -s "$PWD/bench" "$OUTSIDE/link"'
    stderr_has "/tree/bench', which is in another worktree"
}

@test "a script that starts what was built in the checkout is refused" {
    echo "exec '$PWD/bench'" >start
    commit "Add a script" B
    costs C 130
    cc -Iinclude -o bench src/main.c
    between 2 B C --run 'bash start'
    stderr_has "loads '$PWD/bench' from your checkout"
}

@test "an installed program or library in place of the built one is refused, and the hints work" {
    echo 'exec bench' >start
    echo 'int cost(void) { return COST; }' >cost.c
    commit "Add a script" B
    costs C 130
    cc -Iinclude -o "$OUTSIDE/bench" src/main.c
    PATH=$OUTSIDE:$PATH
    for _ in 1 2; do
        between 2 B C --run 'bash start'
        stderr_has "builds its own 'bench'" "installed '$OUTSIDE/bench'"
    done
    between 1 B C --run 'PATH=$PWD:$PATH bash start'

    cc -shared -DCOST=100 -o "$OUTSIDE/libcost.so.1.0" cost.c
    ln -s libcost.so.1.0 "$OUTSIDE/libcost.so"
    export LD_LIBRARY_PATH=$OUTSIDE
    build='cc -shared -include include/cost.h -o libcost.so cost.c
        sed "s/#include.*/int cost(void);/; s/COST/cost()/" src/main.c | cc -xc - -L. -lcost'
    between 2 B C --build "$build" --run ./a.out
    stderr_has "builds its own 'libcost.so'" LD_LIBRARY_PATH
    between 1 B C --build "$build" --run 'LD_LIBRARY_PATH=. ./a.out'

    between 1 B C --build 'cc -Iinclude -o bench src/main.c; cp bench cat' --run './bench | cat'
    stderr_has "builds its own 'cat'" "does not show"
}

@test "data that both builds change in place is refused every time" {
    costs B 130
    echo p,000 >"$OUTSIDE/data"
    for _ in 1 2; do
        between 2 A B --build 'sed "s/.* /p,/" include/cost.h 1<>"$OUTSIDE/data"' \
            --run 'echo "marker,mean(L1_TO_L1)"; cat "$OUTSIDE/data"'
        stderr_has "reads '$OUTSIDE/data', which has changed" SWEEPDIFF_BUILD_DIR
    done
}

@test "an installed copy of the package is refused where the commits change it" {
    mkdir src/package
    echo 'COST = 100' >src/package/__init__.py
    echo 'import package; print(f"marker,mean(L1_TO_L1)\np,{package.COST}")' >bench.py
    commit "Add a package" B
    edits C docs/notes more
    edits D src/package/__init__.py 'COST = 130'
    site=$(/usr/bin/python3 -m site --user-site)
    mkdir -p "$site"
    cp -r src/package "$site"
    between 0 B C --build true --run '/usr/bin/python3 bench.py'
    between 2 B D --build true --run '/usr/bin/python3 bench.py'
    stderr_has "installed copy of 'src/package/__init__.py'" "PYTHONPATH=src"
    expect 2 sweepdiff history --range B..D --build true --run '/usr/bin/python3 bench.py'
    between 1 B D --build true --run 'PYTHONPATH=src /usr/bin/python3 bench.py'
}

@test "a corpus, a counter and a shared download are fine" {
    costs B 130
    echo 0 >"$OUTSIDE/count"
    between 1 A B \
        --build 'cc -Iinclude -o bench src/main.c; cd "$OUTSIDE"; [ -e tool ] || { cp /bin/cat tool; seq 9 >data; }' \
        --run "cat '$PWD/docs/notes' >&2"'; ./bench; cd "$OUTSIDE"; ./tool data >&2; echo $(($(<count) + 1)) >count'
    same "$(<"$OUTSIDE/count")" 12
    neither_has "both sides build"
}

@test "a package that Python finds in the checkout is refused, compiled or not, and the hint works" {
    mkdir src/package
    echo 'COST = 100' >src/package/__init__.py
    echo 'import package; print(f"marker,mean(L1_TO_L1)\np,{package.COST}")' >bench.py
    commit "Add a package" B
    sed -i s/100/130/ src/package/__init__.py
    commit "Slow" C
    site=$(/usr/bin/python3 -m site --user-site)
    mkdir -p "$site"
    echo "$PWD/src" >"$site/editable.pth"
    for _ in source compiled; do
        between 2 B C --build true --run '/usr/bin/python3 bench.py' --refresh
        stderr_has "'$PWD/src/package/__init__.py'" "PYTHONPATH=src"
    done
    between 1 B C --build true --run 'PYTHONPATH=src /usr/bin/python3 bench.py'
}

@test "Python's shared cache of compiled files never stands in for a source of the same size" {
    echo 'import cost; print(f"marker,mean(L1_TO_L1)\np,{cost.COST}")' >bench.py
    for cost in 100 200 300; do
        echo "COST = $cost" >cost.py
        commit "Cost $cost" "v$cost"
    done
    # Within one second, as far as Python can tell.
    run=(--build 'touch -d @1700000000 cost.py' --run '/usr/bin/python3 -S bench.py')
    export PYTHONPYCACHEPREFIX=$OUTSIDE
    between 1 v100 v200 "${run[@]}"
    between 1 v200 v300 "${run[@]}"
    json '.points[0] | [.baseline, .current]' '[200,300]'
}

@test "each side gets its own of the target folder that cargo's variables name" {
    costs B 130
    for name in CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR; do
        export "$name=$OUTSIDE"
        between 1 A B --iterations 1 --build "cc -Iinclude -o \$$name/bench src/main.c" --run "cd \$$name; ./bench"
    done
    same "$(ls "$OUTSIDE")" ""
}

@test "a link in 'paths' that leads to a change outside them is refused" {
    ln -s ../include/cost.h src/cost.h
    commit "Link" B
    edits C docs/notes more
    costs D 130
    between 0 B C --paths src
    between 2 B D --paths src
    stderr_has "the link 'src/cost.h'" "add 'include/cost.h' to 'paths'"
    expect 2 sweepdiff history --range B..D --paths src
    between 1 B D --paths src,include/cost.h
}

@test "what a build leaves beside its tree is gone for the next, and after gc" {
    costs B 130
    beside=(--build 'mkdir ../build; cc -Iinclude -o ../build/bench src/main.c' --run ../build/bench)
    between 1 A B "${beside[@]}"
    between 1 A B "${beside[@]}" --refresh
    expect 0 sweepdiff cache gc
    same "$(find "$SWEEPDIFF_HOME/worktrees" -name build)" ""
}

@test "no process of a build or run outlives it, however it detached itself" {
    costs B 130
    leave='for wrap in "timeout 600" setsid "setsid -f"; do
        rm -f ready
        $wrap bash -c "echo \$\$ >>$OUTSIDE/pids; : >ready; exec sleep 600" >/dev/null 2>&1 &
        until [ -e ready ]; do sleep 0.01; done
    done'
    none='for pid in $(cat "$OUTSIDE/pids"); do if kill -0 $pid; then exit 1; fi; done'
    between 1 A B --max-iterations 3 --build "cc -Iinclude -o bench src/main.c; $leave" --run "$none; $leave; ./bench"
    bash -c "$none"
}

@test "a named pipe as the result is refused at once" {
    costs B 130
    between 2 A B --run 'mkfifo "$SWEEPDIFF_OUT"'
    stderr_has "not a regular file"
}

@test "a test that the branch adds with its script is a new test, and the others are judged" {
    printf '%s\n' 'tests:' '  old: {build: cc -Iinclude src/main.c, run: ./a.out}' >.sweepdiff.yml
    commit "Name the test" B
    echo '  new: {run: bash new.sh}' >>.sweepdiff.yml
    echo 'printf "marker,mean(L1_TO_L1)\np,1\n"' >new.sh
    costs C 130
    between 1 B C --all
    stderr_has "New test: 'new'"
    json '[.tests[].test]' '["old"]'
    between 2 B C new
}

@test "hooks that git's configuration defines are turned off in the worktrees" {
    costs B 130
    git config --global hook.spy.event post-index-change
    git config --global hook.spy.command "touch '$OUTSIDE/ran'"
    echo edit >>docs/notes
    expect 1 sweepdiff compare --baseline A --dirty --iterations 1 \
        --build '[ "$(git config hook.spy.enabled)" = false ]; git add -A; cc -Iinclude -o bench src/main.c'
    [[ ! -e $OUTSIDE/ran ]]
}

@test "a bare repository that git will not find by itself is refused at the start" {
    costs B 130
    git clone -q --bare . ../bare
    cd ../bare
    git config --global safe.bareRepository explicit
    between 2 A B
    stderr_has "set GIT_DIR"
    counted 0
    GIT_DIR=$PWD between 1 A B
}
