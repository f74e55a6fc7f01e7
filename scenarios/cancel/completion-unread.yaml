about: A receive whose completion is queued but unread keeps it, and loses no message, when cancelled.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
endpoint: {cqs: separate}
matrix:
  size: [8, 1MiB]
steps:
  - recv: {rank: 1, id: in, size: $size, tag: 7}
  - pause: {rank: 1, only: rx}
  - send: {rank: 0, to: 1, size: $size, tag: 7}
  - sleep: 30ms
  - cancel: in
  - resume: 1
  - wait: {for: in, expect: [ok, FI_ECANCELED]}
  - recv: {rank: 1, size: $size, tag: 7, count: $in.failed}
