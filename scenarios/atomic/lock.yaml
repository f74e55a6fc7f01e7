about: Of two ranks that race to take a lock by compare-and-swap, exactly one gets it.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
ranks: 3
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory}
  - atomic: {rank: 1, id: zero, region: cells, op: write, type: uint64, value: 0, fetch: true}
  - wait: zero
  - repeat:
      times: 30
      steps:
        - parallel:
            - [atomic: {rank: 1, id: a, region: cells, op: cswap, type: uint64, compare: 0, value: 1}]
            - [atomic: {rank: 2, id: b, region: cells, op: cswap, type: uint64, compare: 0, value: 2}]
        - wait: [a, b]
        - check: ($a.value == 0) != ($b.value == 0)
        - atomic: {rank: 1, id: release, region: cells, op: write, type: uint64, value: 0, fetch: true}
        - wait: release
