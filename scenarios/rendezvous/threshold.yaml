about: Records the size from which a send waits for its receive, if there is one.
rule: COMP-2, fi_cq(3)
tags: [rendezvous, smoke]
steps:
  - threshold: {rank: 0, to: 1, id: threshold}
