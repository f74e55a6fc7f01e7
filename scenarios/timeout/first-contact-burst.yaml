about: Messages queued while two ranks connect to each other arrive in order.
rule: ORDER-1, fi_endpoint(3)
tags: [timeout]
endpoint: {connect: lazy}
matrix:
  tag: [7, none]
steps:
  - parallel:
      - [send: {rank: 0, to: 1, size: 100, tag: $tag, count: 50}]
      - [send: {rank: 1, to: 0, size: 100, tag: $tag, count: 50}]
  - recv: {rank: 0, size: 100, tag: $tag, count: 50}
  - recv: {rank: 1, size: 100, tag: $tag, count: 50}
