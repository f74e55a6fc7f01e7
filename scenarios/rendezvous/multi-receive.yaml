about: A multi-receive buffer takes message after message, and is released when it is nearly full.
rule: MULTI-1, fi_msg(3)
tags: [rendezvous]
matrix:
  first: [recv, send]
  size: [24, 20000]
steps:
  - recv: {rank: 1, id: pool, size: 8 * $size, multi: true, min-free: $size}
    when: $first == recv
  - send: {rank: 0, to: 1, size: $size, count: 9}
  - sleep: 10ms
  - recv: {rank: 1, id: pool, size: 8 * $size, multi: true, min-free: $size}
    when: $first == send
  - wait: pool
  - check: $pool.messages >= 7
  - recv: {rank: 1, size: $size, count: 9 - $pool.messages}
