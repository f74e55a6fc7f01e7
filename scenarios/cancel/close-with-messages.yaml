about: An endpoint closes with unexpected messages that nobody will receive.
rule: CLOSE-1, fi_endpoint(3)
tags: [cancel]
matrix:
  size: [8, 1MiB]
steps:
  - send: {rank: 0, to: 1, size: $size, tag: 1, count: 5}
  - send: {rank: 0, to: 1, size: $size, count: 5}
  - sleep: 20ms
  - close: 1
  - sleep: 20ms
