about: Ranks that add to one counter at once lose no update, and never fetch the same value.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
ranks: 3
matrix:
  fetch: [false, true]
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory}
  - parallel:
      - [atomic: {rank: 1, region: cells, op: sum, type: uint64, fetch: $fetch, count: 200}]
      - [atomic: {rank: 2, region: cells, op: sum, type: uint64, fetch: $fetch, count: 200}]
