about: A receive can be cancelled behind many others, which stay posted.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
steps:
  - recv: {rank: 1, size: 8, tag: $tag, count: "min($rx_size - 2, 500)"}
  - recv: {rank: 1, id: last, size: 8, tag: $tag}
  - cancel: last
  - wait: {for: last, expect: FI_ECANCELED}
  - send: {rank: 0, to: 1, size: 8, tag: $tag, count: "min($rx_size - 2, 500)"}
