about: A rendezvous whose sender stalls after the request completes when the sender is back.
rule: PROGRESS-1, fi_domain(3)
tags: [timeout]
matrix:
  peer: [paused, frozen]
  size: [256KiB, 8MiB]
steps:
  - send: {rank: 0, to: 1, size: $size, tag: 1}
  - sleep: 10ms
  - {pause: 0, when: $peer == paused}
  - {freeze: 0, when: $peer == frozen}
  - recv: {rank: 1, id: in, size: $size, tag: 1}
  - wait: {for: in, expect: [ok, pending], within: 100ms}
  - thaw: 0
  - resume: 0
  - wait: in
