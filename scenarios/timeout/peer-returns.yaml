about: A peer that is restarted or reopened at a new address can be talked to again.
rule: RM-4, fi_av(3)
tags: [timeout]
matrix:
  by: [restart, reopen]
  size: [8, 1MiB]
steps:
  - recv: {rank: 0, id: back, size: $size, tag: 2}
  - recv: {rank: 1, size: $size, tag: 1}
  - {restart: 1, when: $by == restart}
  - {reopen: 1, when: $by == reopen}
  - recv: {rank: 1, id: in, size: $size, tag: 1}
  - send: {rank: 0, to: 1, id: out, size: $size, tag: 1}
  - wait: [in, out]
  - send: {rank: 1, to: 0, size: $size, tag: 2}
  - wait: back
