about: A small completion queue that is left unread loses nothing.
rule: RM-1, fi_domain(3)
tags: [timeout]
endpoint: {cq-size: 8, cqs: separate}
matrix:
  unread: [tx, rx]
  size: [8, 20000]
steps:
  - recv: {rank: 1, size: $size, tag: 1, count: 100}
  - pause: {rank: 0, only: $unread}
  - pause: {rank: 1, only: $unread}
  - send: {rank: 0, to: 1, size: $size, tag: 1, count: 100}
  - sleep: 30ms
