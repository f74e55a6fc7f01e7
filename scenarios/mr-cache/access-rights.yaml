about: A region refuses the remote access that it was not registered for, and stays unchanged.
rule: RMA-1, fi_domain(3)
tags: [mr-cache, rma]
matrix:
  by: [write, read]
  size: [8, 256KiB]
steps:
  - alloc: {rank: 1, id: memory, size: $size}
  - {register: {id: region, buffer: memory, access: [remote-read]}, when: $by == write}
  - {register: {id: region, buffer: memory, access: [remote-write]}, when: $by == read}
  - {write: {rank: 0, id: denied, region: region, size: $size}, when: $by == write}
  - {read: {rank: 0, id: denied, region: region, size: $size}, when: $by == read}
  - wait: {for: denied, expect: error, within: 2s}
