# sweepdiff's settings. Those at the top hold for every test, and a test may set its own.
threshold: 5% # a point regresses when its median is worse by more than this
# min_cycles: 30 # ...and by more than this many cycles
# arch: blackhole # the model's default is wormhole

# Each folder sweeps/<name>/ with a sweep.yml is a test already, and needs no entry.
# Any other benchmark is a command:
tests:
#  sort:
#    paths: [src, bench] # what it needs; a commit that touches none of these runs nothing
#    build: make -C bench
#    run: bench/sort --benchmark_format=json
#    timeout: 10m
