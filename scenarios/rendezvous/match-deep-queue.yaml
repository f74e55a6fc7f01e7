about: A message finds the last of many posted receives, and a receive the last of many messages.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, matching, convention]
steps:
  - repeat: {times: 200, as: i, steps: [recv: {rank: 1, size: 16, tag: $i}]}
  - repeat: {times: 200, as: i, steps: [send: {rank: 0, to: 1, size: 16, tag: 199 - $i}]}
  - repeat: {times: 200, as: i, steps: [send: {rank: 1, to: 0, size: 16, tag: $i}]}
  - sleep: 20ms
  - repeat: {times: 200, as: i, steps: [recv: {rank: 0, size: 16, tag: 199 - $i}]}
