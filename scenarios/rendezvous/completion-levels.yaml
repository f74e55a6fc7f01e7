about: At every completion level that the provider takes, the buffer is free when the send completes.
rule: COMP-1, fi_cq(3)
tags: [rendezvous]
matrix:
  level: [inject, transmit, delivery]
  size: [8, $inject_size + 1, 1MiB]
steps:
  - recv: {rank: 1, id: expected, size: $size, tag: 1}
  - send: {rank: 0, to: 1, size: $size, tag: 1, completion: $level, count: 2}
  - wait: expected
  - sleep: 10ms
  - recv: {rank: 1, size: $size, tag: 1}
