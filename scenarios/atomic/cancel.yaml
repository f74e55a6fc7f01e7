about: A cancelled atomic ends once and is applied at most once, and the next one works.
rule: CANCEL-4, fi_endpoint(3)
tags: [atomic]
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory}
  - pause: 0
  - atomic: {rank: 1, id: add, region: cells, op: sum, type: uint64, fetch: true, count: 4}
  - cancel: add
  - resume: 0
  - wait: {for: add, expect: [ok, FI_ECANCELED, withdrawn]}
  - atomic: {rank: 1, id: again, region: cells, op: sum, type: uint64, fetch: true}
  - wait: again
