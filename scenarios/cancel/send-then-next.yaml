about: After a send that was cancelled unfinished has ended, the next to that peer gets through.
rule: CANCEL-4, fi_endpoint(3)
tags: [cancel]
matrix:
  size: [8, 8MiB]
steps:
  - recv: {rank: 1, id: in, size: $size, tag: 1}
  - pause: 1
  - send: {rank: 0, to: 1, id: out, size: $size, tag: 1, completion: delivery}
  - cancel: out
  - resume: 1
  - wait: {for: out, expect: [ok, FI_ECANCELED, withdrawn]}
  - recv: {rank: 1, id: next, size: 8, tag: 2}
  - send: {rank: 0, to: 1, size: 8, tag: 2}
  - wait: next
  - wait: {for: in, expect: [ok, error, pending], within: 50ms}
