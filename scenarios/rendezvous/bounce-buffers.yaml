about: With few bounce buffers, streams in both directions at once do not deadlock.
rule: RM-1, fi_domain(3)
tags: [rendezvous]
matrix:
  via: [send, read, write]
  bounce: [1, 4]
steps:
  - parallel:
      - [stream: {rank: 0, to: 1, size: 1MiB, count: 8, chunk: 32KiB, bounce: $bounce, via: $via}]
      - [stream: {rank: 1, to: 0, size: 1MiB, count: 8, chunk: 32KiB, bounce: $bounce, via: $via}]
