about: What is cut off a message of several segments goes to no other receive.
rule: TRUNC-2, fi_domain(3)
tags: [rendezvous, truncate]
matrix:
  first: [recv, send]
steps:
  - {send: {rank: 0, to: 1, id: long, size: 64KiB, tag: 1}, when: $first == send}
  - sleep: 10ms
  - recv: {rank: 1, id: short, size: 8, tag: 1}
  - recv: {rank: 1, id: next, size: 64KiB, tag: 1}
  - {send: {rank: 0, to: 1, id: long, size: 64KiB, tag: 1}, when: $first == recv}
  - wait: {for: short, expect: [ok, error], within: 1s}
  - wait: {for: next, expect: pending, within: 50ms}
  - wait: {for: long, expect: [ok, error, pending], within: 50ms}
