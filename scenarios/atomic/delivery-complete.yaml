about: An atomic that has completed at the delivery level shows to another rank.
rule: COMP-1, fi_cq(3)
tags: [atomic]
ranks: 3
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory}
  - repeat:
      times: 20
      steps:
        - atomic: {rank: 1, id: add, region: cells, op: sum, type: uint64, completion: delivery}
        - wait: add
        - atomic: {rank: 2, id: look, region: cells, op: read, type: uint64}
        - wait: look
