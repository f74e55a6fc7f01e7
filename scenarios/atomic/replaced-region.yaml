about: After new pages replace a region and it is registered again, atomics reach the new ones.
rule: MR-4, fi_mr(3)
tags: [atomic]
steps:
  - alloc: {rank: 0, id: memory, size: $page_size}
  - register: {id: old, buffer: memory}
  - atomic: {rank: 1, id: before, region: old, op: sum, type: uint64, fetch: true}
  - wait: before
  - deregister: old
  - remap: {buffer: memory, how: munmap}
  - register: {id: new, buffer: memory}
  - atomic: {rank: 1, id: after, region: new, op: sum, type: uint64, fetch: true}
  - wait: after
