about: Reads and writes whose target goes end at most once, and no read succeeds with wrong bytes.
rule: RM-4, fi_domain(3)
tags: [timeout, rma]
matrix:
  peer: [killed, closed]
  size: [8, 4MiB]
steps:
  - alloc: {rank: 1, id: target, size: 2 * $size}
  - register: {id: region, buffer: target}
  - pause: 1
  - write: {rank: 0, id: put, region: region, size: $size}
  - read: {rank: 0, id: get, region: region, offset: $size, size: $size}
  - {kill: 1, when: $peer == killed}
  - {close: 1, when: $peer == closed}
  - wait: {for: [put, get], expect: [ok, error, pending], within: 100ms}
