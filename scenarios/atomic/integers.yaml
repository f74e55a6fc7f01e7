about: Each operator gives the right integer, in each form.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
matrix:
  type: [int8, uint8, int16, uint16, int32, uint32, int64, uint64, int128, uint128]
steps:
  # Each operator has a cell of its own in each round.
  - alloc: {rank: 0, id: memory, size: 32KiB}
  - register: {id: cells, buffer: memory}
  # The target is 0 or 6 and the operand 0 or 5. The last four rounds fetch.
  - repeat:
      times: 8
      as: i
      steps:
        - repeat:
            times: 12
            as: cell
            steps:
              - atomic: {rank: 1, id: set, region: cells, type: $type, op: write, fetch: true,
                         offset: 512 * $i + 32 * $cell, value: 6 * ($i % 2)}
              - wait: set
        - atomic:
            <<: &update {rank: 1, region: cells, type: $type, if-valid: true,
                       value: 5 * ($i / 2 % 2), fetch: $i / 4}
            id: min
            op: min
            offset: 512 * $i
        - atomic: {<<: *update, id: max, op: max, offset: 512 * $i + 32}
        - atomic: {<<: *update, id: sum, op: sum, offset: 512 * $i + 64}
        - atomic: {<<: *update, id: diff, op: diff, offset: 512 * $i + 96}
        - atomic: {<<: *update, id: prod, op: prod, offset: 512 * $i + 128}
        - atomic: {<<: *update, id: lor, op: lor, offset: 512 * $i + 160}
        - atomic: {<<: *update, id: land, op: land, offset: 512 * $i + 192}
        - atomic: {<<: *update, id: lxor, op: lxor, offset: 512 * $i + 224}
        - atomic: {<<: *update, id: bor, op: bor, offset: 512 * $i + 256}
        - atomic: {<<: *update, id: band, op: band, offset: 512 * $i + 288}
        - atomic: {<<: *update, id: bxor, op: bxor, offset: 512 * $i + 320}
        - atomic: {<<: *update, id: write, op: write, offset: 512 * $i + 352}
        - wait: [min, max, sum, diff, prod, lor, land, lxor, bor, band, bxor, write]
  # The target is below, at and above the value that it is compared with.
  - repeat:
      times: 3
      as: i
      steps:
        - repeat:
            times: 7
            as: cell
            steps:
              - atomic: {rank: 1, id: set, region: cells, type: $type, op: write, fetch: true,
                         offset: 4KiB + 512 * $i + 32 * $cell, value: 5 + $i}
              - wait: set
        - atomic:
            <<: &swap {rank: 1, region: cells, type: $type, if-valid: true,
                       value: 9, compare: 6}
            id: cswap
            op: cswap
            offset: 4KiB + 512 * $i
        - atomic: {<<: *swap, id: cswap_ne, op: cswap_ne, offset: 4KiB + 512 * $i + 32}
        - atomic: {<<: *swap, id: cswap_le, op: cswap_le, offset: 4KiB + 512 * $i + 64}
        - atomic: {<<: *swap, id: cswap_lt, op: cswap_lt, offset: 4KiB + 512 * $i + 96}
        - atomic: {<<: *swap, id: cswap_ge, op: cswap_ge, offset: 4KiB + 512 * $i + 128}
        - atomic: {<<: *swap, id: cswap_gt, op: cswap_gt, offset: 4KiB + 512 * $i + 160}
        - atomic: {<<: *swap, id: mswap, op: mswap, offset: 4KiB + 512 * $i + 192}
        - wait: [cswap, cswap_ne, cswap_le, cswap_lt, cswap_ge, cswap_gt, mswap]
  # Half of the elements of new memory have the top bit set, which tells signed from unsigned.
  - repeat:
      times: 2
      as: i
      steps:
        - atomic:
            <<: &update-any {rank: 1, region: cells, type: $type, if-valid: true,
                       value: 101, elements: 16, fetch: $i}
            id: min
            op: min
            offset: 8KiB + 4KiB * $i
        - atomic: {<<: *update-any, id: max, op: max, offset: 8KiB + 4KiB * $i + 256}
        - atomic: {<<: *update-any, id: sum, op: sum, offset: 8KiB + 4KiB * $i + 512}
        - atomic: {<<: *update-any, id: diff, op: diff, offset: 8KiB + 4KiB * $i + 768}
        - atomic: {<<: *update-any, id: prod, op: prod, offset: 8KiB + 4KiB * $i + 1024}
        - atomic: {<<: *update-any, id: lor, op: lor, offset: 8KiB + 4KiB * $i + 1280}
        - atomic: {<<: *update-any, id: land, op: land, offset: 8KiB + 4KiB * $i + 1536}
        - atomic: {<<: *update-any, id: lxor, op: lxor, offset: 8KiB + 4KiB * $i + 1792}
        - atomic: {<<: *update-any, id: bor, op: bor, offset: 8KiB + 4KiB * $i + 2048}
        - atomic: {<<: *update-any, id: band, op: band, offset: 8KiB + 4KiB * $i + 2304}
        - atomic: {<<: *update-any, id: bxor, op: bxor, offset: 8KiB + 4KiB * $i + 2560}
        - atomic: {<<: *update-any, id: write, op: write, offset: 8KiB + 4KiB * $i + 2816}
        - wait: [min, max, sum, diff, prod, lor, land, lxor, bor, band, bxor, write]
  # The same for the comparing operators, with two values to compare with.
  - repeat:
      times: 2
      as: i
      steps:
        - atomic:
            <<: &swap-any {rank: 1, region: cells, type: $type, if-valid: true,
                       value: 101, compare: 60 * $i, elements: 16}
            id: cswap
            op: cswap
            offset: 16KiB + 4KiB * $i
        - atomic: {<<: *swap-any, id: cswap_ne, op: cswap_ne, offset: 16KiB + 4KiB * $i + 256}
        - atomic: {<<: *swap-any, id: cswap_le, op: cswap_le, offset: 16KiB + 4KiB * $i + 512}
        - atomic: {<<: *swap-any, id: cswap_lt, op: cswap_lt, offset: 16KiB + 4KiB * $i + 768}
        - atomic: {<<: *swap-any, id: cswap_ge, op: cswap_ge, offset: 16KiB + 4KiB * $i + 1024}
        - atomic: {<<: *swap-any, id: cswap_gt, op: cswap_gt, offset: 16KiB + 4KiB * $i + 1280}
        - atomic: {<<: *swap-any, id: mswap, op: mswap, offset: 16KiB + 4KiB * $i + 1536}
        - wait: [cswap, cswap_ne, cswap_le, cswap_lt, cswap_ge, cswap_gt, mswap]
