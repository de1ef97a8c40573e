# Long histories for the project of project.bash.

load "${BASH_SOURCE[0]%/*}/project"

# The tags of the commits that the last command's JSON lists under FILTER, in order.
tags_of() {
    local commit
    for commit in $(jq -r "$1" <<<"${output:-}"); do git tag --points-at "$commit"; done | paste -sd ' '
}

# Adds the commits c1 to c200. Every eighth changes the test's inputs, and the others only a note.
# The small point gets slower at c24 and c152; the large one faster at c88 and slower at c200.
plant_history() {
    local i small=1000 large=1000 path
    for ((i = 1; i <= 200; i++)); do
        case $i in
        24) small=1100 ;;
        88) large=800 ;;
        152) small=1166 ;;
        200) large=1200 ;;
        esac
        path=$( ((i % 8)) && echo NOTES || echo bench/name)
        printf 'commit refs/heads/main\nmark :%d\ncommitter T <t@example.invalid> %d +0000\n' \
            "$i" $((1700000000 + i * 86400))
        printf 'data <<END\nChange %d\nEND\n' "$i"
        ((i > 1)) || echo "from $(git rev-parse HEAD)"
        printf 'M 644 inline %s\ndata <<END\nc%d\nEND\n' "$path" "$i"
        printf 'M 644 inline bench/cycles\ndata <<END\n%d %d\nEND\n' "$small" "$large"
        printf 'reset refs/tags/c%d\nfrom :%d\n' "$i" "$i"
    done | git fast-import --quiet
    git reset -q --hard
}

names_the_planted_commits() {
    same "$(tags_of '.changes[].at')" "c24 c88 c152 c200"
    json '[.changes[] | [.kind, .points, .delta_pct]]' \
        '[["regression",1,10],["improvement",1,-20],["regression",1,6],["regression",1,50]]'
    json '[.creep, .suspected, .failed, .appeared, .vanished, .gaps] | add' '[]'
}

# broken NAME: commits a version that does not build.
broken() {
    grep -q 'bench/broken' .sweepdiff.yml ||
        sed -i 's|build: |build: test ! -e bench/broken; |' .sweepdiff.yml
    touch bench/broken
    version "$1" 1 1
    rm bench/broken
}

# nights FOLDER: a night for each line of stdin, which holds the cycles of its points p1, p2, ...
nights() {
    mkdir -p "$1"
    awk -v dir="$1" '{
        file = sprintf("%s/%03d.csv", dir, NR - 1)
        print "marker,mean(L1_TO_L1)" >file
        for (i = 1; i <= NF; i++) if ($i != "-") print "p" i "," $i >file
        close(file)
    }'
}

# repeat COUNT LINE [COUNT LINE]...
repeat() {
    local i
    for (( ; $#; )); do
        for ((i = 0; i < $1; i++)); do echo "$2"; done
        shift 2
    done
}
