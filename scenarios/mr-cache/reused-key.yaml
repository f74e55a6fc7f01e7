about: A region that gets the key of a closed one leads to its own memory.
rule: MR-3, fi_mr(3)
tags: [mr-cache, rma]
steps:
  - alloc: {rank: 1, id: first, size: 64KiB}
  - alloc: {rank: 1, id: second, size: 64KiB}
  - register: {id: old, buffer: first}
  - read: {rank: 0, id: before, region: old, size: 64KiB}
  - wait: before
  - deregister: old
  - register: {id: new, buffer: second, reuse-key: true}
  - read: {rank: 0, id: after, region: new, size: 64KiB}
  - wait: after
  - write: {rank: 0, region: new, size: 64KiB}
