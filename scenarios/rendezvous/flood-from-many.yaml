about: Three ranks flood a fourth, which gets each one's messages in order.
rule: ORDER-1, fi_endpoint(3)
tags: [rendezvous]
ranks: 4
matrix:
  size: [64, 40000]
steps:
  - parallel:
      - [send: {rank: 1, to: 0, size: $size, tag: 1, count: 200}]
      - [send: {rank: 2, to: 0, size: $size, tag: 1, count: 200}]
      - [send: {rank: 3, to: 0, size: $size, tag: 1, count: 200}]
  - recv: {rank: 0, size: $size, tag: 1, count: 600}
