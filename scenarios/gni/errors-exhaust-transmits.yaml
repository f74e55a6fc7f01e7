about: From the retransmit limit up, a transmit fails, and the endpoint works again afterwards.
rule: GNI-1, fi_gni(7)
tags: [gni]
providers: gni
matrix:
  by: [write, read, send]
  errors: [3, 4]
tune: {retransmits: 3}
steps:
  - alloc: {rank: 1, id: memory, size: 4KiB}
  - register: {id: region, buffer: memory}
  - tune: {rank: 0, inject-errors: $errors}
  - {write: {rank: 0, id: lost, region: region, size: 4KiB}, when: $by == write}
  - {read: {rank: 0, id: lost, region: region, size: 4KiB}, when: $by == read}
  - {send: {rank: 0, to: 1, id: lost, size: 4KiB, tag: 1}, when: $by == send}
  - wait: {for: lost, expect: exhausted}
  - tune: {rank: 0, inject-errors: 0}
  - recv: {rank: 1, id: next, size: 8, tag: 2}
  - send: {rank: 0, to: 1, size: 8, tag: 2}
  - wait: next
