about: A truncation's olen is the number of bytes that were discarded.
rule: TRUNC-1, fi_cq(3)
tags: [rendezvous, truncate]
matrix:
  size: [64, 1MiB]
steps:
  - recv: {rank: 1, id: short, size: $size / 4, tag: 1}
  - send: {rank: 0, to: 1, id: long, size: $size, tag: 1}
  - wait: {for: short, expect: [ok, error]}
  - wait: {for: long, expect: [ok, error, pending], within: 50ms}
  - require: {that: $short.failed, because: the provider reports no truncation}
  - wait: {for: short, expect: error, olen: $size - $size / 4}
