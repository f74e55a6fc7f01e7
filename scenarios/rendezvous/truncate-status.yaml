about: A message longer than its receive ends that receive with FI_ETRUNC.
rule: TRUNC-2, fi_domain(3)
tags: [rendezvous, truncate, convention]
matrix:
  first: [recv, send]
  size: [64, $inject_size + 1, 1MiB]
steps:
  - recv: {rank: 1, id: short, size: $size - 1, tag: 1}
    when: $first == recv
  - send: {rank: 0, to: 1, id: long, size: $size, tag: 1}
  - sleep: 10ms
  - recv: {rank: 1, id: short, size: $size - 1, tag: 1}
    when: $first == send
  - wait: {for: short, expect: FI_ETRUNC}
  - wait: {for: long, expect: [ok, error, pending], within: 50ms}
