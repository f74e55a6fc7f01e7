about: Cancels in the middle of a stream take none of its completions with them.
rule: CQ-1, fi_cq(3)
tags: [cancel]
steps:
  - parallel:
      - [stream: {rank: 0, to: 1, size: 1000, duration: 100ms}]
      - - repeat:
            times: 100
            steps:
              - recv: {rank: 1, id: doomed, size: 8, tag: 1, count: 3}
              - cancel: doomed
              - wait: {for: doomed, expect: FI_ECANCELED}
