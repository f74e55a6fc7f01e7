about: A message can be received while many earlier ones still lack their receives.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, matching, convention]
matrix:
  count: [50, 500]
steps:
  - send: {rank: 0, to: 1, size: 16, tag: 1, count: $count}
  - send: {rank: 0, to: 1, size: 16, tag: 2}
  - recv: {rank: 1, id: last, size: 16, tag: 2}
  - wait: {for: last, within: 2s}
  - recv: {rank: 1, size: 16, tag: 1, count: $count}
