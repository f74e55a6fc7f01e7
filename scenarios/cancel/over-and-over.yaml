about: Cancelling more receives than the queue holds, a few at a time, uses nothing up.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
steps:
  - sample: {rank: 1, id: before}
  - repeat:
      times: "min($rx_size, 4096) / 50 + 10"
      steps:
        - recv: {rank: 1, id: doomed, size: 8KiB, tag: $tag, count: 50}
        - cancel: doomed
        - wait: {for: doomed, expect: FI_ECANCELED}
  - sample: {rank: 1, id: after}
  - check: $after.files <= $before.files and $after.heap - $before.heap < 2MiB
  - recv: {rank: 1, size: 8, tag: $tag, count: 100}
  - send: {rank: 0, to: 1, size: 8, tag: $tag, count: 100}
