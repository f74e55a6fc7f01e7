about: Cancelling a receive leaves the unexpected messages of other tags alone.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  size: [8, 256KiB]
steps:
  - recv: {rank: 1, id: doomed, size: $size, tag: 2}
  - send: {rank: 0, to: 1, size: $size, tag: 1, count: 2}
  - sleep: 20ms
  - cancel: doomed
  - wait: {for: doomed, expect: FI_ECANCELED}
  - recv: {rank: 1, size: $size, tag: 1, count: 2}
