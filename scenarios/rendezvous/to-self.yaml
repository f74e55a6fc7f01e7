about: A rank can send to itself.
rule: MSG-1, fi_getinfo(3)
tags: [rendezvous, convention]
ranks: 1
matrix:
  size: [8, 1MiB]
steps:
  - recv: {rank: 0, id: expected, size: $size, tag: 1}
  - send: {rank: 0, to: 0, size: $size, tag: 1, count: 2}
  - wait: expected
  - recv: {rank: 0, size: $size, tag: 1}
