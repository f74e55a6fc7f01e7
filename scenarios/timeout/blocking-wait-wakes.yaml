about: A blocking wait returns when a message arrives.
rule: WAIT-1, fi_cq(3)
tags: [timeout]
matrix:
  cqs: [shared, separate]
  size: [0, 8, 1MiB]
endpoint: {cqs: $cqs}
steps:
  - repeat:
      times: 12
      as: i
      steps:
        - recv: {rank: 1, id: in, size: $size, tag: 1}
        - parallel:
            - [wait: {for: in, block: true, within: 2s}]
            - [sleep: $i * $i * 200us, send: {rank: 0, to: 1, size: $size, tag: 1}]
