about: A closed registration stays pinned in the cache, until its memory is freed.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
ranks: 1
steps:
  - alloc: {rank: 0, id: memory, size: 4MiB}
  - alloc: {rank: 0, id: other, size: 8}
  - sample: {rank: 0, id: before}
  - register: {id: region, buffer: memory}
  - deregister: region
  - sample: {rank: 0, id: cached}
  - free: memory
  - register: {id: nudge, buffer: other}
  - sample: {rank: 0, id: freed}
  - check: {that: $freed.pinned - $before.pinned < 1MiB, because: freed memory is still pinned}
  - require:
      that: $cached.pinned - $before.pinned >= 4MiB
      because: a closed registration does not stay pinned
