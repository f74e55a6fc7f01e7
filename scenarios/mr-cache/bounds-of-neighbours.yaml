about: A region's key does not reach into the region that adjoins it.
rule: RMA-1, fi_domain(3)
tags: [mr-cache, rma]
matrix:
  by: [write, read]
steps:
  - alloc: {rank: 1, id: memory, size: 2 * $page_size}
  - register: {id: lower, buffer: memory, size: $page_size}
  - register: {id: upper, buffer: memory, at: $page_size}
  - {write: {rank: 0, id: denied, region: lower, offset: $page_size, size: 64}, when: $by == write}
  - {read: {rank: 0, id: denied, region: lower, offset: $page_size, size: 64}, when: $by == read}
  - wait: {for: denied, expect: error, within: 2s}
