about: A message that follows a truncated one without waiting for its acknowledgement arrives.
rule: TRUNC-2, fi_domain(3)
tags: [rendezvous, truncate, convention]
steps:
  - recv: {rank: 1, id: short, size: 8, tag: 1}
  - recv: {rank: 1, id: next, size: 8KiB, tag: 1}
  - send: {rank: 0, to: 1, id: long, size: 64KiB, tag: 1, completion: inject}
  - send: {rank: 0, to: 1, size: 8KiB, tag: 1}
  - wait: {for: [short, long], expect: [ok, error]}
  - wait: {for: next, within: 1s}
