about: Four threads on each side share one endpoint.
rule: THREAD-1, fi_domain(3)
tags: [rendezvous]
matrix:
  via: [send, write]
  size: [64, 200000]
steps:
  - parallel:
      - [stream: {rank: 0, to: 1, size: $size, count: 400, threads: 4, window: 4, via: $via}]
      - [stream: {rank: 1, to: 0, size: $size, count: 100, window: 4}]
