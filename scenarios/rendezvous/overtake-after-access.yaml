about: A large message with no receive holds up no other, though a write or read lies between them.
rule: RM-2, fi_domain(3)
tags: [rendezvous, convention]
matrix:
  by: [write, read]
steps:
  - alloc: {rank: 1, id: target, size: 8}
  - register: {id: region, buffer: target}
  - send: {rank: 0, to: 1, size: 1MiB, tag: 1}
  - {write: {rank: 0, region: region, size: 8}, when: $by == write}
  - {read: {rank: 0, region: region, size: 8}, when: $by == read}
  - send: {rank: 0, to: 1, size: 8, tag: 2}
  - recv: {rank: 1, id: behind, size: 8, tag: 2}
  - wait: {for: behind, within: 1s}
  - recv: {rank: 1, size: 1MiB, tag: 1}
