about: An endpoint closes with receives posted, and their buffers are never written afterwards.
rule: CLOSE-1, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
  size: [8, 1MiB]
steps:
  - recv: {rank: 1, size: $size, tag: $tag, count: 20}
  - recv: {rank: 1, id: doomed, size: $size, tag: $tag}
  - cancel: doomed
  - close: 1
  - send: {rank: 0, to: 1, size: $size, tag: $tag}
  - sleep: 30ms
