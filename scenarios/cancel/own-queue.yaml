about: With separate queues, a failed receive is reported on the receive queue.
rule: CQ-2, fi_endpoint(3)
tags: [cancel]
endpoint: {cqs: separate}
matrix:
  tag: [none, 7]
steps:
  - pause: {rank: 1, only: tx}
  - recv: {rank: 1, id: doomed, size: 8, tag: $tag}
  - cancel: doomed
  - wait: {for: doomed, expect: FI_ECANCELED}
