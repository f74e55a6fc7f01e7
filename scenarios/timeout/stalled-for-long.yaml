about: Nothing is given up, lost or repeated when a peer is away, or a receive is late, for seconds.
rule: RM-2, fi_domain(3)
tags: [timeout]
matrix:
  peer: [frozen, unready]
steps:
  - recv: {rank: 0, size: 8, tag: 3}
  - {freeze: 1, when: $peer == frozen}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - send: {rank: 0, to: 1, size: 1MiB, tag: 1}
  - send: {rank: 0, to: 1, size: 24MiB, tag: 2}
  - sleep: 2200ms
  - thaw: 1
  - recv: {rank: 1, id: both, size: 1MiB, tag: 1, count: 2}
  - recv: {rank: 1, id: huge, size: 24MiB, tag: 2}
  - wait: [both, huge]
  - recv: {rank: 1, id: extra, size: 1MiB, tag: 1}
  - wait: {for: extra, expect: pending, within: 30ms}
  - send: {rank: 1, to: 0, size: 8, tag: 3}
