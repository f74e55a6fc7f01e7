about: A cancelled receive completes once, and the next receive gets the message.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel, smoke]
matrix:
  size: [8, $inject_size + 1, 1MiB]
steps:
  - recv: {rank: 1, id: first, size: $size, tag: 7}
  - cancel: first
  - wait: {for: first, expect: FI_ECANCELED}
  - recv: {rank: 1, size: $size, tag: 7}
  - send: {rank: 0, to: 1, size: $size, tag: 7}
