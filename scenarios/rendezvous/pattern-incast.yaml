about: All ranks stream to one, which loses nothing and starves none.
rule: RM-2, fi_domain(3)
tags: [rendezvous, pattern]
ranks: all
matrix:
  size: [1KiB, 256KiB]
steps:
  - pattern: {shape: incast, size: $size, count: 16}
