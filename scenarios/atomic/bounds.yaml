about: An atomic that reaches past a region's end fails, and changes nothing beyond it.
rule: RMA-1, fi_domain(3)
tags: [atomic]
steps:
  - alloc: {rank: 0, id: memory, size: 256}
  - register: {id: cells, buffer: memory, size: 72}
  - atomic: {rank: 1, id: last, region: cells, op: sum, type: uint64, fetch: true, offset: 64}
  - wait: last
  - atomic: {rank: 1, id: denied, region: cells, op: sum, type: uint64, fetch: true, offset: 64,
             elements: 2}
  - wait: {for: denied, expect: error, within: 1s}
