about: A plain, a fetching and a comparing atomic each do their work.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
steps:
  - alloc: {rank: 0, id: memory, size: 16}
  - register: {id: cells, buffer: memory}
  - atomic: {rank: 1, id: zero, region: cells, op: write, type: uint64, value: 0, fetch: true}
  - wait: zero
  - atomic: {rank: 1, id: add, region: cells, op: sum, type: uint64, value: 5, fetch: true}
  - wait: add
  - atomic: {rank: 1, id: swap, region: cells, op: cswap, type: uint64, compare: 5, value: 9}
  - wait: swap
  - atomic: {rank: 1, id: look, region: cells, op: read, type: uint64}
  - wait: look
  - atomic: {rank: 1, region: cells, op: sum, type: uint64, offset: 8}
