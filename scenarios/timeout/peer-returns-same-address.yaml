about: A peer that comes back at its old address is reached once that is removed and inserted again.
rule: RM-4, fi_av(3)
tags: [timeout, convention]
matrix:
  by: [restart, reopen]
steps:
  - {restart: {rank: 1, address: reinsert}, when: $by == restart}
  - {reopen: {rank: 1, address: reinsert}, when: $by == reopen}
  - sleep: 20ms
  - recv: {rank: 1, id: in, size: 8, tag: 1}
  - send: {rank: 0, to: 1, id: out, size: 8, tag: 1}
  - wait: [in, out]
  - recv: {rank: 0, size: 8, tag: 2}
  - send: {rank: 1, to: 0, size: 8, tag: 2}
