about: Every rank sends to every other at once, before any is connected.
rule: RM-2, fi_domain(3)
tags: [timeout, smoke]
ranks: 4
endpoint: {connect: lazy}
matrix:
  size: [8, 256KiB]
steps:
  - parallel:
      - [repeat: {times: 3, as: i, steps: [send: {rank: 0, to: (1 + $i) % 4, size: $size, tag: 1}]}]
      - [repeat: {times: 3, as: i, steps: [send: {rank: 1, to: (2 + $i) % 4, size: $size, tag: 1}]}]
      - [repeat: {times: 3, as: i, steps: [send: {rank: 2, to: (3 + $i) % 4, size: $size, tag: 1}]}]
      - [repeat: {times: 3, as: i, steps: [send: {rank: 3, to: (4 + $i) % 4, size: $size, tag: 1}]}]
  - repeat: {times: 4, as: rank, steps: [recv: {rank: $rank, size: $size, tag: 1, count: 3}]}
