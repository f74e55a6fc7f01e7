about: Reads and writes at a target that is paused or frozen complete when it is back.
rule: PROGRESS-1, fi_domain(3)
tags: [timeout, rma]
matrix:
  peer: [paused, frozen]
  size: [8, 4MiB]
steps:
  - alloc: {rank: 1, id: target, size: 2 * $size}
  - register: {id: region, buffer: target}
  - {pause: 1, when: $peer == paused}
  - {freeze: 1, when: $peer == frozen}
  - write: {rank: 0, region: region, size: $size}
  - read: {rank: 0, region: region, offset: $size, size: $size}
  - sleep: 100ms
