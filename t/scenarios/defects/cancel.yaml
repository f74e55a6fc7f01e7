about: A cancelled receive leaves the message to the next. Every provider gets this right.
steps:
  - recv: {rank: 1, id: cancelled, size: 1MiB, tag: 3}
  - cancel: cancelled
  - wait: {for: cancelled, expect: FI_ECANCELED}
  - recv: {rank: 1, size: 1MiB, tag: 3}
  - send: {rank: 0, to: 1, size: 1MiB, tag: 3}
