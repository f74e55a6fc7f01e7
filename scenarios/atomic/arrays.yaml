about: An atomic changes every element of an array, up to the longest that is valid, and no more.
rule: ATOMIC-1, fi_atomic(3)
tags: [atomic]
matrix:
  form: [plain, fetch, compare]
  type: [uint8, uint64]
steps:
  - alloc: {rank: 0, id: memory, size: 256KiB}
  - register: {id: cells, buffer: memory}
  - atomic: {rank: 1, id: first, region: cells, op: sum, fetch: $form == fetch,
             type: $type, value: 85}
    when: $form != compare
  - atomic: {rank: 1, id: first, region: cells, op: mswap, compare: 0x3c,
             type: $type, value: 85}
    when: $form == compare
  - wait: first
  # The limit, and then ever shorter arrays.
  - repeat:
      times: 5
      as: i
      steps:
        - atomic: {rank: 1, id: update, region: cells, op: sum, fetch: $form == fetch,
                   type: $type, value: 85, offset: 64 + 40KiB * $i,
                   elements: "max(1, $first.limit >> 2 * $i)"}
          when: $form != compare
        - atomic: {rank: 1, id: update, region: cells, op: mswap, compare: 0x3c,
                   type: $type, value: 85, offset: 64 + 40KiB * $i,
                   elements: "max(1, $first.limit >> 2 * $i)"}
          when: $form == compare
        - wait: update
