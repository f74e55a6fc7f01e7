about: A fetch has its result when it completes, whatever level was asked for.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
matrix:
  level: [inject, transmit, delivery]
steps:
  - alloc: {rank: 0, id: memory, size: 64}
  - register: {id: cells, buffer: memory}
  - atomic: {rank: 1, id: add, region: cells, op: sum, type: uint64, fetch: true, count: 20,
             completion: $level}
  - atomic: {rank: 1, id: swap, region: cells, op: cswap_ne, type: uint64, compare: 0, offset: 8,
             completion: $level}
  - wait: [add, swap]
