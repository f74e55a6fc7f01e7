about: A message that is already on its way behind a truncated one still arrives.
rule: TRUNC-2, fi_domain(3)
tags: [rendezvous, truncate, convention]
matrix:
  size: [64, 1MiB]
steps:
  - recv: {rank: 1, id: short, size: $size / 4, tag: 1}
  - recv: {rank: 1, id: next, size: $size, tag: 2}
  - pause: 1
  - send: {rank: 0, to: 1, id: long, size: $size, tag: 1}
  - send: {rank: 0, to: 1, id: behind, size: $size, tag: 2}
  - resume: 1
  - wait: {for: [short, long], expect: [ok, error]}
  - wait: {for: [next, behind], within: 2s}
