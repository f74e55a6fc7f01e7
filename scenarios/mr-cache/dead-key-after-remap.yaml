about: Once a closed region's pages are replaced, its key does not reach the new ones.
rule: RMA-2, fi_mr(3)
tags: [mr-cache, rma]
steps:
  - alloc: {rank: 1, id: memory, size: 64KiB}
  - alloc: {rank: 1, id: other, size: 64KiB}
  - register: {id: region, buffer: memory}
  - deregister: region
  - remap: {buffer: memory, how: munmap}
  - register: {id: successor, buffer: other}
  - write: {rank: 0, id: dead, region: region, size: 64KiB}
  - wait: {for: dead, expect: error, within: 2s}
