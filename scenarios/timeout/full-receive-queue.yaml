about: A full receive queue pushes back, and drains as messages come.
rule: RM-1, fi_domain(3)
tags: [timeout]
matrix:
  tag: [7, none]
steps:
  - recv: {rank: 1, size: 8, tag: $tag, count: "min($rx_size, 4096) + 100"}
  - send: {rank: 0, to: 1, size: 8, tag: $tag, count: "min($rx_size, 4096) + 100"}
