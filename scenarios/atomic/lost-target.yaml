about: A fetch from a dead target does not succeed, and other targets stay within reach.
rule: RM-4, fi_domain(3)
tags: [atomic]
ranks: 3
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory}
  - alloc: {rank: 2, id: doomed, size: 8}
  - register: {id: lost, buffer: doomed}
  - freeze: 2
  - atomic: {rank: 1, id: orphan, region: lost, op: sum, type: uint64, fetch: true}
  - kill: 2
  - wait: {for: orphan, expect: [error, pending], within: 100ms}
  - atomic: {rank: 1, id: other, region: cells, op: sum, type: uint64, fetch: true}
  - wait: other
