about: All 64 bits of remote CQ data arrive, where the provider claims to carry them.
rule: MSG-1, fi_msg(3)
tags: [rendezvous]
matrix:
  size: [8, 1MiB]
steps:
  - recv: {rank: 1, id: expected, size: $size, tag: 1}
  - send: {rank: 0, to: 1, size: $size, tag: 1, data: 0xfedcba9876543210, count: 2}
  - wait: expected
  - sleep: 10ms
  - recv: {rank: 1, size: $size, tag: 1}
