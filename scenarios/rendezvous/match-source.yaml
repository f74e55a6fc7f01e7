about: A directed receive takes only its source's message, expected or not.
rule: DIRECT-1, fi_getinfo(3)
tags: [rendezvous, matching]
ranks: 3
matrix:
  tag: [7, none]
  size: [8, 256KiB]
steps:
  - recv: {rank: 0, id: from-two, from: 2, size: $size, tag: $tag}
  - send: {rank: 1, to: 0, size: $size, tag: $tag}
  - wait: {for: from-two, expect: pending, within: 20ms}
  - send: {rank: 2, to: 0, size: $size, tag: $tag, count: 2}
  - wait: from-two
  - sleep: 10ms
  - recv: {rank: 0, id: again, from: 2, size: $size, tag: $tag}
  - wait: again
  - recv: {rank: 0, from: 1, size: $size, tag: $tag}
