about: The longest inject that has arrived before its receive can be truncated.
rule: TRUNC-2, fi_domain(3)
tags: [rendezvous, truncate]
steps:
  - send: {rank: 0, to: 1, id: long, size: $inject_size, tag: 1}
  - sleep: 10ms
  - recv: {rank: 1, id: short, size: 8, tag: 1}
  - wait: {for: [short, long], expect: [ok, error]}
