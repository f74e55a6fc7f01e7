about: A reply that arrives before its request's completion is read does not displace it.
rule: CQ-1, fi_cq(3)
tags: [rendezvous]
endpoint: {cqs: separate}
matrix:
  size: [8, $inject_size + 1, 1MiB]
steps:
  - recv: {rank: 0, id: reply, size: $size, tag: 2}
  - recv: {rank: 1, id: request, size: $size, tag: 1}
  - pause: {rank: 0, only: tx}
  - send: {rank: 0, to: 1, id: out, size: $size, tag: 1}
  - wait: request
  - send: {rank: 1, to: 0, size: $size, tag: 2}
  - wait: reply
  - resume: 0
  - wait: out
