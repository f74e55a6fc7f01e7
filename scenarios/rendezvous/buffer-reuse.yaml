about: A buffer may be used again as soon as its send completes, however slow the receiver is.
rule: COMP-1, fi_cq(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  size: [8, $inject_size + 1, 20000, 1MiB]
steps:
  - pause: 1
  - send: {rank: 0, to: 1, size: $size, tag: $tag, count: 4}
  - sleep: 30ms
  - resume: 1
  - sleep: 10ms
  - recv: {rank: 1, size: $size, tag: $tag, count: 4}
