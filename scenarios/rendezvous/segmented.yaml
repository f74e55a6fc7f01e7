about: Without cross-memory attach, large messages go in segments, and arrive whole.
rule: MSG-1, fi_shm(7)
tags: [rendezvous]
providers: [shm]
env: {FI_SHM_DISABLE_CMA: 1}
matrix:
  size: [$inject_size + 1, 32KiB + 1, 2MiB + 3]
steps:
  - recv: {rank: 1, id: expected, size: $size, tag: 1}
  - send: {rank: 0, to: 1, size: $size, tag: 1, count: 2}
  - wait: expected
  - sleep: 10ms
  - recv: {rank: 1, size: $size, tag: 1}
