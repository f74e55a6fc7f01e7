about: An injected atomic is applied once, with the operands that it had during the call.
rule: BUF-2, fi_atomic(3)
tags: [atomic]
steps:
  - alloc: {rank: 0, id: memory, size: 64KiB}
  - register: {id: cells, buffer: memory}
  - atomic: {rank: 1, id: one, region: cells, op: sum, type: uint64, value: 3, inject: true,
             count: 100}
  - atomic: {rank: 1, region: cells, op: sum, type: uint64, value: 5, inject: true, offset: 64,
             elements: "min($one.limit, $inject_size / 8)", count: 3}
