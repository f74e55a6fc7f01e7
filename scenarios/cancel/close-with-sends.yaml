about: An endpoint closes at once, though its sends or writes wait for a peer that is alive but away.
rule: CLOSE-1, fi_endpoint(3)
tags: [cancel]
matrix:
  by: [send, write]
  peer: [paused, frozen]
steps:
  - alloc: {rank: 1, id: target, size: 24MiB}
  - register: {id: region, buffer: target}
  - {pause: 1, when: $peer == paused}
  - {freeze: 1, when: $peer == frozen}
  - {send: {rank: 0, to: 1, size: 24MiB, tag: 1}, when: $by == send}
  - {write: {rank: 0, region: region, size: 24MiB}, when: $by == write}
  - close: 0
  - kill: 1
