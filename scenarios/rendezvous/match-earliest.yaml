about: A masked receive takes the earliest waiting message that it allows, whatever its tag.
rule: ORDER-1, fi_endpoint(3)
tags: [rendezvous, matching]
matrix:
  count: [8, 60]
steps:
  - repeat: {times: $count, as: i, steps: [send: {rank: 0, to: 1, size: 16, tag: $i * 37 % 64}]}
  - sleep: 20ms
  - recv: {rank: 1, size: 16, tag: 1, ignore: 0x3e, count: $count / 2}
  - recv: {rank: 1, size: 16, tag: 0, ignore: 0x3f, count: $count / 2}
