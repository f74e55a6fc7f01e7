about: An atomic at the delivery level leaves nothing behind that mixes up later ones.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
steps:
  - alloc: {rank: 0, id: memory, size: 16}
  - register: {id: cells, buffer: memory}
  - atomic: {rank: 1, id: delivered, region: cells, op: sum, type: uint64, completion: delivery,
             count: 4}
  - wait: delivered
  # The pause has all of these under way at once.
  - pause: 0
  - atomic: {rank: 1, id: later, region: cells, op: sum, type: uint64, fetch: true, offset: 8,
             count: 20}
  - resume: 0
  - wait: later
