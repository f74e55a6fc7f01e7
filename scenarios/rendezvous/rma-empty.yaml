about: A read or write of no bytes completes, and changes nothing.
rule: COMP-3, fi_rma(3)
tags: [rendezvous, rma]
matrix:
  by: [write, read]
steps:
  - alloc: {rank: 1, id: target, size: 100}
  - register: {id: region, buffer: target}
  - {write: {rank: 0, region: region, offset: 50, size: 0}, when: $by == write}
  - {read: {rank: 0, region: region, offset: 50, size: 0}, when: $by == read}
