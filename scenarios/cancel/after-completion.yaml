about: Cancelling what has completed changes nothing.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
  size: [8, 1MiB]
steps:
  - recv: {rank: 1, id: in, size: $size, tag: $tag}
  - recv: {rank: 1, id: next, size: $size, tag: $tag}
  - send: {rank: 0, to: 1, id: out, size: $size, tag: $tag}
  - wait: [in, out]
  - cancel: [in, out]
  - wait: {for: next, expect: pending, within: 20ms}
  - send: {rank: 0, to: 1, size: $size, tag: $tag}
  - wait: next
