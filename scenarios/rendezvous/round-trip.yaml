about: An expected message goes out, and an unexpected one comes back.
rule: MSG-1, fi_tagged(3)
tags: [rendezvous, smoke]
matrix:
  size: [8, 64KiB + 1, 1MiB]
steps:
  - recv: {rank: 1, id: request, size: $size, tag: 1}
  - send: {rank: 0, to: 1, size: $size, tag: 1}
  - wait: request
  - send: {rank: 1, to: 0, size: $size, tag: 2}
  - sleep: 10ms
  - recv: {rank: 0, size: $size, tag: 2}
