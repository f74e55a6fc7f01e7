about: The rate of a stream of writes and of reads, by size.
rule: COMP-3, fi_cq(3)
tags: [perf, rma]
matrix:
  size: [8, 512, 4KiB, 32KiB, 256KiB, 1MiB, 4MiB]
steps:
  - stream: {rank: 0, to: 1, size: $size, count: 32, via: write}
  - stream: {rank: 0, to: 1, id: write, size: $size, duration: 100ms, via: write, verify: false}
  - stream: {rank: 0, to: 1, id: read, size: $size, duration: 100ms, via: read, verify: false}
