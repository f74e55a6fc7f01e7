about: The messages after a truncated one still arrive, in both directions.
rule: TRUNC-2, fi_domain(3)
tags: [rendezvous, truncate, convention]
matrix:
  tag: [7, none]
  size: [64, 1MiB]
steps:
  - recv: {rank: 1, id: short, size: $size / 4, tag: $tag}
  - send: {rank: 0, to: 1, id: long, size: $size, tag: $tag}
  - wait: {for: [short, long], expect: [ok, error]}
  - recv: {rank: 1, size: $size, tag: $tag, count: 3}
  - send: {rank: 0, to: 1, size: $size, tag: $tag, count: 3}
  - recv: {rank: 0, size: $size, tag: $tag}
  - send: {rank: 1, to: 0, size: $size, tag: $tag}
