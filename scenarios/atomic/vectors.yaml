about: An atomic whose arrays are in pieces uses every piece.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
matrix:
  form: [plain, fetch, compare]
steps:
  - alloc: {rank: 0, id: memory, size: 4KiB}
  - register: {id: cells, buffer: memory}
  - repeat:
      times: min($iov_limit, 4)
      as: i
      steps:
        - atomic: {rank: 1, id: update, region: cells, op: sum, fetch: $form == fetch,
                   type: uint32, value: 85, offset: 256 * $i, elements: 11, iov: $i + 1}
          when: $form != compare
        - atomic: {rank: 1, id: update, region: cells, op: mswap, compare: 0x3c,
                   type: uint32, value: 85, offset: 256 * $i, elements: 11, iov: $i + 1}
          when: $form == compare
        - wait: update
