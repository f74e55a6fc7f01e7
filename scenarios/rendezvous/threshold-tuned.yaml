about: Tuning moves the threshold to where it was asked to be, give or take a header.
rule: COMP-2, fi_cq(3)
tags: [rendezvous]
matrix:
  wanted: [32KiB + 1, 96KiB + 1]
tune: {rendezvous-threshold: $wanted}
steps:
  - threshold: {rank: 0, to: 1, id: found}
  - check: $found.size >= $wanted - 256 and $found.size <= $wanted + 256
  - recv: {rank: 1, size: $found.size, count: 2}
  - send: {rank: 0, to: 1, size: $found.size - 1}
  - send: {rank: 0, to: 1, size: $found.size}
