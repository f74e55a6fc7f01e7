about: A message that is sent after an atomic has completed finds it applied.
rule: ATOMIC-3, fi_atomic(3)
tags: [atomic]
ranks: 3
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory}
  - atomic: {rank: 1, id: zero, region: cells, op: write, type: uint64, value: 0, fetch: true}
  - wait: zero
  - repeat:
      times: 20
      as: i
      steps:
        - recv: {rank: 0, id: notice, size: 8, tag: 1}
        - atomic: {rank: 1, id: add, region: cells, op: sum, type: uint64}
        - wait: add
        - send: {rank: 1, to: 0, size: 8, tag: 1}
        - wait: notice
        - atomic: {rank: 2, id: look, region: cells, op: read, type: uint64}
        - wait: look
        - check: {that: $look.value == $i + 1, because: the message overtook the atomic}
