about: A blocking wait with nothing to report sleeps for its timeout, and then returns.
rule: WAIT-1, fi_cq(3)
tags: [timeout]
matrix:
  timeout: [0s, 1ms, 200ms]
steps:
  - recv: {rank: 1, id: late, size: 8, tag: 1}
  - wait: {for: late, id: sleep, expect: pending, within: $timeout, block: true}
  - check: {that: $sleep.late_ms < 150, because: fi_cq_sread overslept}
  - check: {that: $sleep.early_ms < 20, because: fi_cq_sread gave up before its timeout}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - wait: late
  - check: {that: $sleep.etimedout == 0, because: fi_cq_sread returned -FI_ETIMEDOUT}
