about: Without cross-memory attach too, a large unexpected message does not block the next.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, convention]
providers: [shm]
env: {FI_SHM_DISABLE_CMA: 1}
matrix:
  size: [$inject_size, $inject_size + 1, 1MiB]
steps:
  - send: {rank: 0, to: 1, size: $size, tag: 1}
  - send: {rank: 0, to: 1, size: $size, tag: 2}
  - sleep: 20ms
  - recv: {rank: 1, id: second, size: $size, tag: 2}
  - wait: second
  - recv: {rank: 1, size: $size, tag: 1}
