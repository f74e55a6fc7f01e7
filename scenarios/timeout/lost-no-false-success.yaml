about: A send or write that asks for delivery does not succeed once its peer is dead.
rule: COMP-1, fi_cq(3)
tags: [timeout]
matrix:
  by: [send, write]
  size: [8, 1MiB]
steps:
  - alloc: {rank: 1, id: target, size: $size}
  - register: {id: region, buffer: target}
  - kill: 1
  - send: {rank: 0, to: 1, id: out, size: $size, tag: 1, completion: delivery}
    when: $by == send
  - write: {rank: 0, region: region, id: out, size: $size}
    when: $by == write
  - wait: {for: out, expect: [error, pending], within: 200ms}
