about: The later of two unexpected messages is received first.
env: {FI_SHM_DISABLE_CMA: 1}
steps:
  - send: {rank: 0, to: 1, size: 4KiB + 1, tag: 3}
  - send: {rank: 0, to: 1, size: 4KiB + 1, tag: 4}
  - sleep: 200ms
  - recv: {rank: 1, id: later, size: 4KiB + 1, tag: 4}
  - wait: {for: later, within: 2s}
  - recv: {rank: 1, size: 4KiB + 1, tag: 3}
