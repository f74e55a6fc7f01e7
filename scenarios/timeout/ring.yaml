about: Every rank of the job passes a message to the next.
rule: MSG-1, fi_tagged(3)
tags: [timeout, smoke]
ranks: all
steps:
  - repeat: {times: $ranks, as: i, steps: [send: {rank: $i, to: ($i + 1) % $ranks, size: 64KiB, tag: 1}]}
  - repeat: {times: $ranks, as: i, steps: [recv: {rank: $i, size: 64KiB, tag: 1}]}
