about: A recovering stream resends while its receiver is away, yet delivers everything once.
rule: RM-2, fi_domain(3)
tags: [timeout]
matrix:
  peer: [paused, frozen]
  size: [0, 1KiB]
steps:
  - parallel:
      - [stream: {rank: 0, to: 1, id: flow, size: $size, duration: 300ms, window: 8, recover: 50ms}]
      - - sleep: 20ms
        - {pause: 1, when: $peer == paused}
        - {freeze: 1, when: $peer == frozen}
        - sleep: 150ms
        - thaw: 1
        - resume: 1
  - sample: {rank: 0, id: counters, peer: 1}
  - require:
      that: $flow.dropped > 0
      because: the stream had ended before its receiver stalled
      flaky: true
  - check: $counters.dropped == $flow.dropped and $counters.resent == $flow.resent
