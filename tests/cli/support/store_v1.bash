# The project that release 0.1.0 measured, on the machine of preload/machine.c, to write
# fixtures/store-v1. Neither may ever change: the store's keys are digests of what is here.

v1_version() {
    printf '%s\n' 'test_module,tile_cnt,dest_acc,marker,mean(L1_TO_L1),std(L1_TO_L1),mean(PACK_ISOLATE)' \
        "add,8,True,TILE_LOOP,$2,0.5,40" 'add,16,,TILE_LOOP,2000.25,1,' \
        'mül,8,False,INIT,-nan,,0' 'mül,8,False,KERNEL,70,,7' 'mül,8,False,KERNEL,90,,7' >data/sweep
    printf 'pkg: sort\nBenchmarkSort/n=8-4 100 %s ns/op 12.5 MB/s 3 allocs/op\n' "$2" >data/go
    printf '{"context": {}, "benchmarks": [{"name": "BM_copy", "run_type": "iteration", %s}]}\n' \
        "\"real_time\": 1.1, \"cpu_time\": 1, \"time_unit\": \"us\", \"error_occurred\": $3" >data/gbench
    printf 'name,size,load,latency_ms\nget,64,0.25,%s\nget,128,0.75,3\n' "$2" >data/plain
    printf 'parse took %s us\n' "$2" >data/text
    printf 'marker,mean(L1_TO_L1)\nTILE_LOOP,%s\n' $(($2 + 20000)) >data/creep
    echo "$1 $2" >data/noisy
    git add -A
    git commit -q -m "Version $1"
    git tag "$1"
}

v1_project() {
    export GIT_{AUTHOR,COMMITTER}_DATE='1700000000 +0000' GIT_{AUTHOR,COMMITTER}_NAME=Test \
        GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.invalid MODE=quick
    git init -q --object-format=sha1
    mkdir data
    echo corpus >.gitignore
    echo words >corpus
    cat >.sweepdiff.yml <<'EOF'
build: test -n "$MAY_RUN"
iterations: 1
tests:
  sweep: {run: cat data/sweep, paths: [data/sweep], min_cycles: 30, speed_of_light: true}
  go: {run: cat, args: [data/go], env: [MODE], fingerprint: echo go1, overlay: [corpus], warmup: 1}
  gbench: {run: cat data/gbench, arch: board}
  plain: {run: cat data/plain, metrics: [latency_ms], threshold: 60%}
  text: {run: cat data/text, parse: '(?<name>\w+) took (?<value>\S+) (?<unit>\w+)'}
  creep: {run: cat data/creep}
  timed: {run: 'true', time: true, min_delta: [1s, 1GiB]}
  noisy:
    run: |
      read -r name cost <data/noisy
      [[ $name != B ]] || ! mkdir "$MAY_RUN/first" || cost=1200
      printf 'marker,mean(L1_TO_L1)\nINIT,100\nTILE_LOOP,%s\n' "$cost"
EOF
    v1_version A 1000 false
    v1_version B 1500 true
}
