about: A peer that comes back at its old address tells its two partners apart.
rule: RM-4, fi_av(3)
tags: [timeout, convention]
ranks: 3
steps:
  - reopen: {rank: 2, address: reinsert}
  - sleep: 20ms
  - send: {rank: 2, to: 1, size: 8KiB}
  - send: {rank: 0, to: 2, size: 8KiB}
  - recv: {rank: 1, size: 8KiB}
  - recv: {rank: 2, size: 8KiB}
