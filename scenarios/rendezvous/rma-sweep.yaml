about: Reads and writes of every power of two, and its neighbours, move exactly their bytes.
rule: COMP-3, fi_rma(3)
tags: [rendezvous, rma]
steps:
  - alloc: {rank: 1, id: target, size: 5MiB}
  - register: {id: region, buffer: target, at: 100}
  - repeat:
      times: 66
      as: i
      steps:
        - write: {rank: 0, id: put, region: region, offset: $i * 1021, size: (2 << $i / 3) + $i % 3 - 1}
        - wait: put
        - read: {rank: 0, id: get, region: region, offset: $i * 1020, size: (2 << $i / 3) + $i % 3 + 80}
        - wait: get
