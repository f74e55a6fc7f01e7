about: A send that failed while its peer was gone stays failed, and dooms none after the peer's return.
rule: RM-4, fi_av(3)
tags: [timeout, convention]
matrix:
  address: [new, reinsert]
steps:
  - freeze: 1
  - send: {rank: 0, to: 1, id: lost, size: 8, tag: 9, completion: delivery}
  - kill: 1
  - wait: {for: lost, expect: [error, pending, ok], within: 300ms}
  - require:
      that: $lost.failed == 1
      because: the send to the lost peer has not failed
      flaky: true
  - restart: {rank: 1, address: $address}
  - sleep: 20ms
  - recv: {rank: 1, id: ghost, size: 8, tag: 9}
  - recv: {rank: 1, id: in, size: 8, tag: 1}
  - send: {rank: 0, to: 1, id: out, size: 8, tag: 1}
  - wait: [in, out]
  - wait: {for: ghost, expect: pending, within: 20ms}
