about: When a cancel races with the message, the receive ends once, and the message is never lost.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
  size: [8, 140000]
steps:
  - repeat:
      times: 150 + 1850 * ($size == 8 and $tag != none)
      steps:
        - recv: {rank: 1, id: racer, size: $size, tag: $tag}
        - parallel:
            - [send: {rank: 0, to: 1, id: out, size: $size, tag: $tag}]
            - [cancel: racer]
        - wait: {for: racer, expect: [ok, FI_ECANCELED], vary: true}
        - recv: {rank: 1, id: instead, size: $size, tag: $tag, count: $racer.failed}
        - wait: [out, instead]
