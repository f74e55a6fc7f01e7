about: A write that asks for delivery has landed when it completes, even if the target is computing.
rule: COMP-1, fi_cq(3)
tags: [rendezvous, rma]
matrix:
  size: [8, $inject_size + 1, 1MiB]
steps:
  - alloc: {rank: 1, id: target, size: $size}
  - register: {id: region, buffer: target}
  - pause: 1
  - write: {rank: 0, id: put, region: region, size: $size}
  - wait: {for: put, expect: [ok, pending], within: 50ms}
  - resume: 1
  - wait: put
