about: A send below the measured threshold completes alone, and one at it waits for its receive.
rule: COMP-2, fi_cq(3)
tags: [rendezvous, convention]
needs: rendezvous
steps:
  - send: {rank: 0, to: 1, id: eager, size: $rendezvous_threshold - 1, tag: 1}
  - wait: eager
  - recv: {rank: 1, id: first, size: $rendezvous_threshold, tag: 1}
  - wait: first
  - send: {rank: 0, to: 1, id: large, size: $rendezvous_threshold, tag: 2}
  - wait: {for: large, expect: pending, within: 50ms}
  - recv: {rank: 1, size: $rendezvous_threshold, tag: 2}
  - wait: large
