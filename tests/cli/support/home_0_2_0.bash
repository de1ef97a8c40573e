# The project that release 0.2.0 measured, on the machine of preload/machine.c, to write
# fixtures/home-0.2.0. Neither may ever change: the store's keys are digests of what is here.

# released_version NAME POINT...: a point is its costs, which a version's runs go through in turn.
released_version() {
    printf '%s\n' "$@" >costs
    git add -A
    git commit -q -m "Version $1"
    git tag "$1"
}

# The build fails unless MAY_RUN names a folder, so whatever passes without it has measured nothing.
released_project() {
    export GIT_{AUTHOR,COMMITTER}_DATE='1700000000 +0000' GIT_{AUTHOR,COMMITTER}_NAME=Test \
        GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.invalid
    git init -q --object-format=sha1
    cat >.sweepdiff.yml <<'END'
build: test -d "$MAY_RUN"
max_iterations: 8
run: |
  mapfile -t lines <costs
  echo >>"$MAY_RUN/${lines[0]}"
  mapfile -t runs <"$MAY_RUN/${lines[0]}"
  echo 'marker,mean(L1_TO_L1)'
  for point in 1 2; do
    costs=(${lines[point]})
    echo "p$point,${costs[(${#runs[@]} - 1) % ${#costs[@]}]}"
  done
END
    released_version A '1000 1004 997' '2000 2010 1985 2003'
    released_version B '1002 998 1001' '2004 1990 2008'
    released_version C '1200 1020 1210 1195 1205 1190 1201 1199' '2001 1995 2006'
    released_version D '1203 1198 1206' '1999 2005 1992'
    released_version E '1201 1197 1204' '2600 2590 2615'
    git checkout -q A
    released_version cleared '1100 1090 1001 999 1002 998 1003 1000' '2000 2004'
    released_version noisy '1300 900 1250 1100 850 1400 950 1200' '1500 1504'
    git checkout -q main
}

# released_commands FUNCTION: calls it with a name, 0.2.0's exit status and the arguments of each.
released_commands() {
    "$1" pass 0 compare --baseline A --current B
    "$1" confirmed 1 compare --baseline A --current C
    "$1" cleared 0 compare --baseline A --current cleared
    "$1" noisy 0 compare --baseline A --current noisy
    "$1" fail-on-noisy 1 compare --baseline A --current noisy --fail-on noisy
    "$1" plain-rule 1 compare --baseline A --current noisy --iterations 3
    "$1" bisect 1 bisect --good A --bad E
    "$1" history 1 history --range A..E
}
