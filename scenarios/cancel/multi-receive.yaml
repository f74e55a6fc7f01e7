about: A multi-receive buffer can be cancelled, used or not, and takes nothing afterwards.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  used: [0, 3]
steps:
  - recv: {rank: 1, id: pool, size: 64KiB, multi: true, min-free: 1KiB}
  - send: {rank: 0, to: 1, size: 100, count: $used}
  - wait: {for: pool, messages: $used}
  - cancel: pool
  - wait: {for: pool, expect: FI_ECANCELED}
  - send: {rank: 0, to: 1, size: 100}
  - sleep: 10ms
  - recv: {rank: 1, size: 100}
