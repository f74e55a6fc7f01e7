about: A multi-receive buffer that is posted again whenever it is released misses no message.
rule: MULTI-1, fi_msg(3)
tags: [rendezvous]
matrix:
  size: [61, 5001]
steps:
  - recv: {rank: 1, id: pool, size: 10 * $size, multi: true, min-free: $size + 64, repost: true}
  - send: {rank: 0, to: 1, size: $size, count: 200}
  - wait: {for: pool, messages: 200}
