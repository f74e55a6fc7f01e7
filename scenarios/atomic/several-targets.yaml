about: Ranks that all update each other at once get each result from the right target.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
ranks: 3
steps:
  - alloc: {rank: 0, id: memory0, size: 8}
  - register: {id: cell0, buffer: memory0}
  - alloc: {rank: 1, id: memory1, size: 8}
  - register: {id: cell1, buffer: memory1}
  - alloc: {rank: 2, id: memory2, size: 8}
  - register: {id: cell2, buffer: memory2}
  - parallel:
      - - atomic: {rank: 0, region: cell1, op: sum, type: uint64, fetch: true, count: 50}
        - atomic: {rank: 0, region: cell2, op: sum, type: uint64, fetch: true, count: 50}
      - - atomic: {rank: 1, region: cell2, op: sum, type: uint64, fetch: true, count: 50}
        - atomic: {rank: 1, region: cell0, op: sum, type: uint64, fetch: true, count: 50}
      - - atomic: {rank: 2, region: cell0, op: sum, type: uint64, fetch: true, count: 50}
        - atomic: {rank: 2, region: cell1, op: sum, type: uint64, fetch: true, count: 50}
