about: Endpoints in one process get only their own messages, from near and far.
rule: MSG-1, fi_endpoint(3)
tags: [rendezvous]
ranks: 4
endpoint: {per-process: 2, domains: $domains}
matrix:
  domains: [shared, separate]
  size: [8, 1MiB]
steps:
  - recv: {rank: 0, size: $size, tag: 1}
  - recv: {rank: 3, size: $size, tag: 1}
  - send: {rank: 0, to: 1, size: $size, tag: 1}
  - send: {rank: 1, to: 2, size: $size, tag: 1}
  - send: {rank: 2, to: 3, size: $size, tag: 1}
  - send: {rank: 3, to: 0, size: $size, tag: 1}
  - recv: {rank: 1, size: $size, tag: 1}
  - recv: {rank: 2, size: $size, tag: 1}
