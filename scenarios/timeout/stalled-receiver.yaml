about: Messages to a peer that is paused or frozen for a while all arrive, once and in order.
rule: RM-2, fi_domain(3)
tags: [timeout]
matrix:
  peer: [paused, frozen]
  size: [8, $inject_size + 1, 1MiB]
steps:
  - recv: {rank: 1, size: $size, tag: 1, count: 5}
  - {pause: 1, when: $peer == paused}
  - {freeze: 1, when: $peer == frozen}
  - send: {rank: 0, to: 1, size: $size, tag: 1, count: 10}
  - sleep: 300ms
  - thaw: 1
  - resume: 1
  - recv: {rank: 1, id: rest, size: $size, tag: 1, count: 5}
  - wait: rest
  - recv: {rank: 1, id: extra, size: $size, tag: 1}
  - wait: {for: extra, expect: pending, within: 30ms}
