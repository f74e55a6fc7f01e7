about: The key of a closed region reaches nothing, unless a cache keeps the region alive.
rule: RMA-2, fi_mr(3)
tags: [mr-cache, rma]
matrix:
  size: [8, 256KiB]
steps:
  - alloc: {rank: 1, id: memory, size: $size}
  - register: {id: region, buffer: memory}
  - write: {rank: 0, id: live, region: region, size: $size}
  - wait: live
  - deregister: region
  - write: {rank: 0, id: dead, region: region, size: $size}
  - wait: {for: dead, expect: [ok, error], within: 2s}
