about: The rendezvous threshold moves to the byte, on an open endpoint too, and RMA crosses its own.
rule: GNI-5, fi_gni(7)
tags: [gni, rendezvous]
providers: gni
matrix:
  first: [4KiB, 32KiB]
tune: {rendezvous-threshold: $first, rma-threshold: 1KiB}
steps:
  - threshold: {rank: 0, to: 1, id: opened}
  - tune: {rank: 0, rendezvous-threshold: 1KiB}
  - threshold: {rank: 0, to: 1, id: changed}
  - check: $opened.size == $first and $changed.size == 1KiB
  - alloc: {rank: 1, id: memory, size: 2KiB}
  - register: {id: region, buffer: memory}
  - write: {rank: 0, region: region, size: 1KiB - 1}
  - write: {rank: 0, region: region, offset: 1KiB, size: 1KiB}
