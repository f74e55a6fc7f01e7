about: One peer's death costs no other peer its waiting messages or its outstanding sends.
rule: RM-2, fi_domain(3)
tags: [timeout]
ranks: 3
matrix:
  size: [8, 1MiB]
steps:
  - send: {rank: 1, to: 0, size: $size, tag: 1, count: 2}
  - send: {rank: 0, to: 1, size: $size, tag: 1, count: 2}
  - send: {rank: 0, to: 2, id: doomed, size: 8, tag: 1}
  - sleep: 20ms
  - kill: 2
  - send: {rank: 0, to: 2, id: late, size: 8, tag: 1, count: 2}
  - wait: {for: [doomed, late], expect: [ok, error, pending], within: 50ms}
  - recv: {rank: 0, size: $size, tag: 1, count: 2}
  - recv: {rank: 1, size: $size, tag: 1, count: 2}
