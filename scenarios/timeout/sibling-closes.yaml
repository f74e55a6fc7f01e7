about: Closing an endpoint leaves the operations and regions of another in its domain alone.
rule: CLOSE-1, fi_endpoint(3)
tags: [timeout]
ranks: 3
endpoint: {per-process: 2}
matrix:
  size: [8, 1MiB]
steps:
  - alloc: {rank: 0, id: target, size: $size}
  - register: {id: region, buffer: target}
  - recv: {rank: 0, size: $size, tag: 1}
  - send: {rank: 0, to: 2, size: $size, tag: 2}
  - recv: {rank: 1, size: $size, tag: 1}
  - close: 1
  - send: {rank: 2, to: 0, size: $size, tag: 1}
  - recv: {rank: 2, size: $size, tag: 2}
  - write: {rank: 2, region: region, size: $size}
