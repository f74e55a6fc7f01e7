about: An offset that is outside its region only in its upper 32 bits is still outside.
rule: RMA-1, fi_domain(3)
tags: [mr-cache, rma]
steps:
  - alloc: {rank: 1, id: memory, size: $page_size}
  - register: {id: region, buffer: memory}
  - write: {rank: 0, id: denied, region: region, offset: 4GiB, size: 64}
  - wait: {for: denied, expect: error, within: 2s}
