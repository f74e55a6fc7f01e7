about: Whether a peer is reached that comes back at its old address unannounced is recorded.
rule: RM-4, fi_domain(3)
tags: [timeout]
matrix:
  by: [restart, reopen]
steps:
  - {restart: {rank: 1, address: same}, when: $by == restart}
  - {reopen: {rank: 1, address: same}, when: $by == reopen}
  - sleep: 20ms
  - recv: {rank: 1, id: in, size: 8, tag: 1}
  - send: {rank: 0, to: 1, id: out, size: 8, tag: 1}
  - wait: {for: [in, out], expect: [ok, error, pending], within: 200ms}
