about: A send that asks for delivery ends, and so does its receive, if it is empty or does not fit.
rule: COMP-1, fi_cq(3)
tags: [rendezvous]
matrix:
  size: [0, 64]
steps:
  - recv: {rank: 1, id: in, size: 8, tag: 1}
  - send: {rank: 0, to: 1, id: out, size: $size, tag: 1, completion: delivery}
  - {wait: {for: [in, out], within: 1s}, when: $size == 0}
  - {wait: {for: [in, out], expect: [ok, error], within: 1s}, when: $size > 0}
