about: A cancel's entry is not lost behind completions that nobody has read yet.
rule: CQ-1, fi_cq(3)
tags: [cancel]
endpoint: {cqs: separate}
steps:
  - recv: {rank: 1, id: doomed, size: 8, tag: 2}
  - recv: {rank: 1, size: 8, tag: 1, count: 100}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - sleep: 30ms
  - pause: {rank: 1, only: rx}
  - send: {rank: 0, to: 1, size: 8, tag: 1, count: 99}
  - sleep: 30ms
  - cancel: doomed
  - resume: 1
  - wait: {for: doomed, expect: FI_ECANCELED}
