# What does each monitor of the registration cache cost, and what does the cache gain?
#   fabdiag run -p verbs --repeat 3 examples/cache-monitors.yaml
# The table has a column for each. Before you pick the fastest, see that it is also right:
#   fabdiag run -p verbs mr-cache
about: Bandwidth from reused buffers, under each cache monitor and without a cache.
matrix:
  monitor: [memhooks, userfaultfd, off]
  size: [64KiB, 1MiB, 4MiB]
tune: {mr-cache: $monitor}
steps:
  - stream: {rank: 0, to: 1, size: $size, count: 16}
  - stream: {rank: 0, to: 1, id: rate, size: $size, duration: 200ms, verify: false}
