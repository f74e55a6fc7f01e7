about: Buffers of outstanding sends stay registered while many others pass through the cache.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
steps:
  - alloc: {rank: 0, id: memory, size: 2200 * $page_size}
  - alloc: {rank: 1, id: target, size: 64KiB}
  - register: {id: region, buffer: target}
  - send: {rank: 0, to: 1, size: 256KiB, tag: 1, count: 4}
  - repeat:
      times: 1100
      as: i
      steps:
        - register: {id: passing, buffer: memory, at: 2 * $i * $page_size, size: 8}
        - deregister: passing
  - recv: {rank: 1, size: 256KiB, tag: 1, count: 4}
  - write: {rank: 0, region: region, size: 64KiB}
