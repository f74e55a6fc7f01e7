about: A small message is not held up by a large one that still lacks its receive.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, convention]
matrix:
  size: [64KiB + 1, 4MiB]
steps:
  - send: {rank: 0, to: 1, size: $size, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 2}
  - recv: {rank: 1, id: small, size: 8, tag: 2}
  - wait: small
  - recv: {rank: 1, size: $size, tag: 1}
