about: Every rank streams to its neighbour, or to all the others, at once, and every byte arrives.
rule: MSG-1, fi_tagged(3)
tags: [rendezvous, pattern]
ranks: all
matrix:
  shape: [ring, alltoall]
  size: [8, 64KiB + 1]
steps:
  - pattern: {shape: $shape, size: $size, count: 8}
