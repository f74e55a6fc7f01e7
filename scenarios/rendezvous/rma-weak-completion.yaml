about: A write that completes before delivery has let go of its buffer, and still lands.
rule: COMP-3, fi_cq(3)
tags: [rendezvous, rma]
matrix:
  size: [8, 256KiB]
steps:
  - alloc: {rank: 1, id: target, size: 3 * $size}
  - register: {id: region, buffer: target}
  - pause: 1
  - write: {rank: 0, region: region, size: "min($size, $inject_size)", inject: true}
  - write: {rank: 0, region: region, offset: $size, size: $size, completion: inject}
  - write: {rank: 0, region: region, offset: 2 * $size, size: $size, completion: transmit}
  - sleep: 20ms
