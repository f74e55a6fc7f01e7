about: Cancelling one of three like receives ends that one, and the others keep their order.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
  size: [8, 256KiB]
  which: [first, middle, last]
steps:
  - recv: {rank: 1, id: first, size: $size, tag: $tag}
  - recv: {rank: 1, id: middle, size: $size, tag: $tag}
  - recv: {rank: 1, id: last, size: $size, tag: $tag}
  - cancel: $which
  - wait: {for: $which, expect: FI_ECANCELED}
  - recv: {rank: 1, size: $size, tag: $tag}
  - send: {rank: 0, to: 1, size: $size, tag: $tag, count: 3}
