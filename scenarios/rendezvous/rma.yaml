about: A write lands and a read returns it, at any size and offset, and nothing around them changes.
rule: COMP-3, fi_rma(3)
tags: [rendezvous, rma]
matrix:
  offset: [0, 4093]
  size: [1, $inject_size + 1, 1MiB + 3]
steps:
  - alloc: {rank: 1, id: target, size: $offset + $size + 100}
  - register: {id: region, buffer: target}
  - read: {rank: 0, id: before, region: region, offset: $offset, size: $size}
  - wait: before
  - write: {rank: 0, id: put, region: region, offset: $offset, size: $size}
  - wait: put
  - read: {rank: 0, region: region, size: $offset + $size + 100}
