about: A claimed message goes to its claim, and to no other receive.
rule: PEEK-2, fi_tagged(3)
tags: [rendezvous, peek]
matrix:
  size: [0, 8, $inject_size + 1, 64KiB, 1MiB]
steps:
  - send: {rank: 0, to: 1, id: first, size: $size, tag: 7}
  - peek: {rank: 1, id: found, tag: 7, then: claim}
  - recv: {rank: 1, id: other, size: $size + 1, tag: 7}
  - wait: {for: other, expect: pending, within: 20ms}
  - recv: {rank: 1, id: claimed, size: $size, claim: found}
  - wait: {for: claimed, message: first}
  - send: {rank: 0, to: 1, id: second, size: $size + 1, tag: 7}
  - wait: {for: other, message: second}
