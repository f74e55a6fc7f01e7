about: Claims can be taken up in another order than they were made in.
rule: PEEK-2, fi_tagged(3)
tags: [rendezvous, peek]
matrix:
  size: [8, 256KiB]
steps:
  - send: {rank: 0, to: 1, id: first, size: $size, tag: 7}
  - send: {rank: 0, to: 1, id: second, size: $size, tag: 7}
  - peek: {rank: 1, id: one, tag: 7, then: claim}
  - peek: {rank: 1, id: two, tag: 7, then: claim}
  - recv: {rank: 1, id: later, size: $size, claim: two}
  - wait: {for: later, message: second}
  - recv: {rank: 1, id: earlier, size: $size, claim: one}
  - wait: {for: earlier, message: first}
