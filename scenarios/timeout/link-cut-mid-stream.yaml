about: A recovering stream delivers everything although its link is cut in mid-transfer and mended.
rule: RM-4, fi_domain(3)
tags: [timeout, link, convention]
matrix:
  size: [1KiB, 256KiB]
steps:
  - parallel:
      - [stream: {rank: 0, to: 1, id: flow, size: $size, duration: 1s, window: 4, recover: 300ms}]
      - - sleep: 50ms
        - link: {between: [0, 1], state: down}
        - sleep: 400ms
        - link: {between: [0, 1], state: up}
  - require:
      that: $flow.dropped > 0
      because: the stream never noticed the cut
      flaky: true
  - check: $flow.resent > 0 or $flow.recovery_ms > 0
