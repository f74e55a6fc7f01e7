about: More atomics than the transmit queue holds are each applied once.
rule: RM-1, fi_domain(3)
tags: [atomic]
matrix:
  fetch: [false, true]
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory}
  - pause: 0
  - atomic: {rank: 1, id: add, region: cells, op: sum, type: uint64, fetch: $fetch,
             count: "min($tx_size, 2048) + 100"}
  - resume: 0
  - wait: add
