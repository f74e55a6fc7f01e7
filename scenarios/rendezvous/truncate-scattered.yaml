about: A truncated message stays within the pieces of its receive.
rule: TRUNC-1, fi_cq(3)
tags: [rendezvous, truncate]
matrix:
  size: [100, 300000]
steps:
  - recv: {rank: 1, id: short, size: $size - 7, tag: 1, iov: "min($iov_limit, 3)"}
  - send: {rank: 0, to: 1, id: long, size: $size, tag: 1}
  - wait: {for: short, expect: [ok, error]}
  - wait: {for: long, expect: [ok, error, pending], within: 50ms}
