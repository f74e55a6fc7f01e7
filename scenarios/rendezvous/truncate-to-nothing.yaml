about: A receive of no bytes ends when a longer message comes for it.
rule: TRUNC-2, fi_domain(3)
tags: [rendezvous, truncate]
matrix:
  size: [8, 256KiB]
steps:
  - recv: {rank: 1, id: short, size: 0, tag: 1}
  - send: {rank: 0, to: 1, id: long, size: $size, tag: 1}
  - wait: {for: short, expect: [ok, error], within: 1s}
  - wait: {for: long, expect: [ok, error, pending], within: 50ms}
