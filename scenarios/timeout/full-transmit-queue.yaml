about: A full transmit queue pushes back, and drains in order when the receiver returns.
rule: RM-1, fi_domain(3)
tags: [timeout]
matrix:
  size: [8, 20000]
steps:
  - pause: 1
  - send: {rank: 0, to: 1, size: $size, tag: 1, count: "min($tx_size, 2048) + 100"}
  - sample: {rank: 0, id: stalled, peer: 1}
  - resume: 1
  - recv: {rank: 1, size: $size, tag: 1, count: "min($tx_size, 2048) + 100"}
