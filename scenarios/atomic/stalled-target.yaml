about: Atomics that wait for a stalled target are each applied once, however often they were resent.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
matrix:
  how: [pause, freeze]
steps:
  - alloc: {rank: 0, id: memory, size: 16}
  - register: {id: cells, buffer: memory}
  - {pause: 0, when: $how == pause}
  - {freeze: 0, when: $how == freeze}
  - atomic: {rank: 1, id: plain, region: cells, op: sum, type: uint64, count: 10}
  - atomic: {rank: 1, id: fetching, region: cells, op: sum, type: uint64, fetch: true, count: 10,
             offset: 8}
  - sleep: 100ms
  - {resume: 0, when: $how == pause}
  - {thaw: 0, when: $how == freeze}
  - wait: [plain, fetching]
