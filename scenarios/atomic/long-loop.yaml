about: A long loop of fetch-and-add counts right, and wears out neither side.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory}
  - repeat:
      times: 300
      steps:
        - atomic: {rank: 1, id: add, region: cells, op: sum, type: uint64, fetch: true, count: 16}
        - wait: add
