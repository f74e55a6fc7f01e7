about: The rate of a stream of messages, by size, with and without checking every byte.
rule: TAG-1, fi_tagged(3)
tags: [perf]
matrix:
  size: [8, 64, 512, 4KiB, 8KiB, 16KiB, 32KiB, 64KiB, 256KiB, 1MiB, 4MiB]
steps:
  - stream: {rank: 0, to: 1, size: $size, count: 32}
  - stream: {rank: 0, to: 1, id: unchecked, size: $size, duration: 100ms, verify: false}
  - stream: {rank: 0, to: 1, id: checked, size: $size, duration: 100ms}
