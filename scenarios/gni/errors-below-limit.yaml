about: Fewer injected errors than the retransmit limit are repaired, and no byte is lost.
rule: GNI-1, fi_gni(7)
tags: [gni]
providers: gni
matrix:
  limit: [2, 5]
  size: [8, 64KiB]
tune: {retransmits: $limit, inject-errors: $limit - 1}
steps:
  - alloc: {rank: 1, id: memory, size: $size}
  - register: {id: region, buffer: memory}
  - write: {rank: 0, id: put, region: region, size: $size}
  - wait: put
  - read: {rank: 0, region: region, size: $size}
  - recv: {rank: 1, size: $size, tag: 1}
  - send: {rank: 0, to: 1, size: $size, tag: 1}
