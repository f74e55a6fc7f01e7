about: A first message to a peer that is paused or frozen arrives once the peer is back.
rule: RM-2, fi_domain(3)
tags: [timeout]
endpoint: {connect: lazy}
matrix:
  peer: [paused, frozen]
  size: [8, 1MiB]
steps:
  - recv: {rank: 1, size: $size, tag: 1}
  - {pause: 1, when: $peer == paused}
  - {freeze: 1, when: $peer == frozen}
  - send: {rank: 0, to: 1, size: $size, tag: 1}
  - sleep: 100ms
