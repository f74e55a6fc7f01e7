about: An endpoint closes while it holds a message of several segments that has no receive.
rule: CLOSE-1, fi_endpoint(3)
tags: [cancel]
matrix:
  size: [16385, 128KiB]
steps:
  - send: {rank: 0, to: 1, size: $size, tag: 1}
  - sleep: 20ms
  - close: 1
