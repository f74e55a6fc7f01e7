about: The rights to use a region locally give peers none.
rule: RMA-1, fi_mr(3)
tags: [mr-cache, rma]
matrix:
  by: [write, read]
  access: [send, recv, read, write]
steps:
  - alloc: {rank: 1, id: memory, size: 64}
  - {register: {id: region, buffer: memory, access: [remote-read, $access]}, when: $by == write}
  - {register: {id: region, buffer: memory, access: [remote-write, $access]}, when: $by == read}
  - {write: {rank: 0, id: denied, region: region, size: 64}, when: $by == write}
  - {read: {rank: 0, id: denied, region: region, size: 64}, when: $by == read}
  - wait: {for: denied, expect: error, within: 2s}
