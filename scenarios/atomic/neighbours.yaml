about: Ranks that update adjacent narrow elements at once do not disturb each other.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
ranks: 3
steps:
  - alloc: {rank: 0, id: memory, size: 16}
  - register: {id: cells, buffer: memory}
  - parallel:
      - - atomic: {rank: 1, region: cells, op: sum, type: uint8, offset: 1, value: 7, count: 100}
        - atomic: {rank: 1, region: cells, op: sum, type: uint16, offset: 4, value: 999, count: 100}
      - - atomic: {rank: 2, region: cells, op: sum, type: uint8, offset: 2, value: 9, count: 100}
        - atomic: {rank: 2, region: cells, op: sum, type: uint16, offset: 6, value: 777, count: 100}
