about: A blocking wait returns when a send completes.
rule: WAIT-1, fi_cq(3)
tags: [timeout]
matrix:
  cqs: [shared, separate]
endpoint: {cqs: $cqs}
steps:
  - pause: 1
  - send: {rank: 0, to: 1, id: out, size: 8MiB, tag: 1}
  - parallel:
      - [wait: {for: out, block: true, within: 2s}]
      - [sleep: 20ms, resume: 1, recv: {rank: 1, size: 8MiB, tag: 1}]
