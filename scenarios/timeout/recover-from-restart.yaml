about: A recovering stream delivers everything although its receiver is restarted or reopened.
rule: RM-4, fi_domain(3)
tags: [timeout, convention]
matrix:
  by: [restart, reopen]
  size: [1KiB, 256KiB]
steps:
  - parallel:
      - [stream: {rank: 0, to: 1, id: flow, size: $size, duration: 300ms, window: 4, recover: 100ms}]
      - - sleep: 20ms
        - pause: 1
        - sleep: 10ms
        - {restart: 1, when: $by == restart}
        - {reopen: 1, when: $by == reopen}
  - sample: {rank: 0, id: counters, peer: 1}
  - require:
      that: $flow.resent > 0
      because: the stream had ended before its receiver went
      flaky: true
  - check: $counters.resent == $flow.resent
