about: Both ranks use up the provider's own buffers before either receives, and all still arrives.
rule: RM-1, fi_domain(3)
tags: [rendezvous]
matrix:
  size: [8, $inject_size, $inject_size + 1]
steps:
  - parallel:
      - [send: {rank: 0, to: 1, size: $size, tag: 1, count: "min(2 * $tx_size + 10, 4200)"}]
      - [send: {rank: 1, to: 0, size: $size, tag: 1, count: "min(2 * $tx_size + 10, 4200)"}]
  - parallel:
      - [recv: {rank: 0, size: $size, tag: 1, count: "min(2 * $tx_size + 10, 4200)"}]
      - [recv: {rank: 1, size: $size, tag: 1, count: "min(2 * $tx_size + 10, 4200)"}]
