about: Without lazy deregistration, closing a registration unpins its memory at once.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
ranks: 1
tune: {lazy-deregistration: off}
steps:
  - alloc: {rank: 0, id: memory, size: 4MiB}
  - sample: {rank: 0, id: before}
  - register: {id: region, buffer: memory}
  - sample: {rank: 0, id: open}
  - deregister: region
  - sample: {rank: 0, id: closed}
  - check: $open.pinned - $before.pinned >= 4MiB and $closed.pinned == $before.pinned
