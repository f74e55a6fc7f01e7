about: A rank can apply atomics to its own region, while another does too.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory}
  - parallel:
      - [atomic: {rank: 0, region: cells, op: sum, type: uint64, fetch: true, count: 50}]
      - [atomic: {rank: 1, region: cells, op: sum, type: uint64, fetch: true, count: 50}]
