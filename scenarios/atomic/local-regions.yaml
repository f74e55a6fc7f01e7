about: A domain with atomics can have several regions that no peer may reach.
rule: fi_mr(3)
tags: [atomic]
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory}
  - alloc: {rank: 1, id: results, size: 2 * $page_size}
  - register: {id: first, buffer: results, size: $page_size, access: read}
  - register: {id: second, buffer: results, at: $page_size, access: read}
  - atomic: {rank: 1, id: add, region: cells, op: sum, type: uint64, fetch: true}
  - wait: add
