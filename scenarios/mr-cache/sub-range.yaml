about: Part of a cached range is a hit, and is addressed from its own start.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache, rma]
needs: mr-cache
matrix:
  whole: [closed, open]
steps:
  - alloc: {rank: 1, id: memory, size: 1MiB}
  - register: {id: whole, buffer: memory}
  - {deregister: whole, when: $whole == closed}
  - register: {id: part, buffer: memory, at: 100001, size: 50000}
  - read: {rank: 0, id: get, region: part, size: 50000}
  - wait: get
  - write: {rank: 0, id: put, region: part, offset: 7, size: 49993}
  - wait: put
  - check: $part.hit
