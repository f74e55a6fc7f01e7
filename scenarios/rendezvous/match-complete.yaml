about: A send that asks for a match does not complete before its receive is posted.
rule: COMP-1, fi_cq(3)
tags: [rendezvous]
matrix:
  size: [8, 1MiB]
steps:
  - send: {rank: 0, to: 1, id: out, size: $size, tag: 1, completion: match}
  - wait: {for: out, expect: pending, within: 50ms}
  - recv: {rank: 1, size: $size, tag: 1}
  - wait: out
