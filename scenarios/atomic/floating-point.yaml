about: Each operator gives the right floating-point number, in each form.
rule: ATOMIC-2, fi_atomic(3)
tags: [atomic]
matrix:
  type: [float, double, long_double, float_complex, double_complex, long_double_complex,
         float16, bfloat16, float8_e4m3, float8_e5m2]
steps:
  # Each operator has a cell of its own in each round.
  - alloc: {rank: 0, id: memory, size: 32KiB}
  - register: {id: cells, buffer: memory}
  # Target and operand are 0 or 2 and 1.5 or 0; then -1 and 1.5; then 2 and -1.5. Odd rounds fetch.
  - repeat:
      times: 12
      as: i
      steps:
        - repeat:
            times: 9
            as: cell
            steps:
              - atomic: {rank: 1, id: set, region: cells, type: $type, op: write, fetch: true,
                         offset: 512 * $i + 32 * $cell, value: 2 * ($i / 2 % 2) - ($i / 2 == 4)}
              - wait: set
        - atomic:
            <<: &update {rank: 1, region: cells, type: $type, if-valid: true,
                       value: 1.5 * ($i / 4 != 1) - 3 * ($i >= 10), fetch: $i % 2}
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
        - atomic: {<<: *update, id: write, op: write, offset: 512 * $i + 256}
        - wait: [min, max, sum, diff, prod, lor, land, lxor, write]
  # The target is below, at and above a negative value, and then positive.
  - repeat:
      times: 4
      as: i
      steps:
        - repeat:
            times: 6
            as: cell
            steps:
              - atomic: {rank: 1, id: set, region: cells, type: $type, op: write, fetch: true,
                         offset: 8KiB + 512 * $i + 32 * $cell, value: $i - 2.5}
              - wait: set
        - atomic:
            <<: &swap {rank: 1, region: cells, type: $type, if-valid: true,
                       value: 6, compare: -1.5}
            id: cswap
            op: cswap
            offset: 8KiB + 512 * $i
        - atomic: {<<: *swap, id: cswap_ne, op: cswap_ne, offset: 8KiB + 512 * $i + 32}
        - atomic: {<<: *swap, id: cswap_le, op: cswap_le, offset: 8KiB + 512 * $i + 64}
        - atomic: {<<: *swap, id: cswap_lt, op: cswap_lt, offset: 8KiB + 512 * $i + 96}
        - atomic: {<<: *swap, id: cswap_ge, op: cswap_ge, offset: 8KiB + 512 * $i + 128}
        - atomic: {<<: *swap, id: cswap_gt, op: cswap_gt, offset: 8KiB + 512 * $i + 160}
        - wait: [cswap, cswap_ne, cswap_le, cswap_lt, cswap_ge, cswap_gt]
