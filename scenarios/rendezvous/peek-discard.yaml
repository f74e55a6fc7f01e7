about: A discarded message is gone, its send completes, and the next message is received.
rule: PEEK-3, fi_tagged(3)
tags: [rendezvous, peek]
matrix:
  by: [peek, claim]
  size: [8, $inject_size + 1, 1MiB]
steps:
  - send: {rank: 0, to: 1, id: dropped, size: $size, tag: 7}
  - peek: {rank: 1, tag: 7, then: discard}
    when: $by == peek
  - peek: {rank: 1, id: found, tag: 7, then: claim}
    when: $by == claim
  - recv: {rank: 1, claim: found, discard: true}
    when: $by == claim
  - send: {rank: 0, to: 1, id: kept, size: $size, tag: 7}
  - recv: {rank: 1, id: in, size: $size, tag: 7}
  - wait: {for: in, message: kept}
  - wait: {for: dropped, expect: [ok, error]}
