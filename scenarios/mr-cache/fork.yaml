about: After a fork, the parent's cached buffers and regions are still its own.
rule: FORK-1, fabric(7)
tags: [mr-cache, convention]
needs: mr-cache
matrix:
  child: [exit, write, linger, open]
steps:
  - alloc: {rank: 0, id: source, size: 256KiB}
  - alloc: {rank: 0, id: target, size: 256KiB}
  - register: {id: region, buffer: target}
  - recv: {rank: 1, size: 256KiB, tag: 1, count: 2}
  - send: {rank: 0, to: 1, id: before, buffer: source, tag: 1}
  - wait: before
  - fork: {rank: 0, child: $child}
  - send: {rank: 0, to: 1, buffer: source, tag: 1}
  - write: {rank: 1, region: region, size: 256KiB}
