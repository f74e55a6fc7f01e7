about: Large messages cut into chunks arrive whole, by sends, reads or writes.
rule: COMP-3, fi_cq(3)
tags: [rendezvous]
matrix:
  via: [send, read, write]
  chunk: [1000, 64KiB + 1, 1MiB]
steps:
  - stream: {rank: 0, to: 1, size: 2MiB + 7, count: 4, chunk: $chunk, via: $via, window: 8}
