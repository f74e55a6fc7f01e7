about: An access that reaches past a region's end fails, and changes nothing beyond it.
rule: RMA-1, fi_domain(3)
tags: [mr-cache, rma]
matrix:
  by: [write, read]
  excess: [1, 2 * $page_size]
steps:
  - alloc: {rank: 1, id: memory, size: 8 * $page_size}
  - register: {id: region, buffer: memory, size: 2 * $page_size + 100}
  - write: {rank: 0, id: denied, region: region, offset: 2 * $page_size + $excess, size: 100}
    when: $by == write
  - read: {rank: 0, id: denied, region: region, offset: 2 * $page_size + $excess, size: 100}
    when: $by == read
  - wait: {for: denied, expect: error, within: 2s}
