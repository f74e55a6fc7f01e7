about: Records what a registration costs when it misses, and when it hits.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
ranks: 1
matrix:
  size: [64KiB, 4MiB]
steps:
  - alloc: {rank: 0, id: memory, size: $size}
  - register: {id: miss, buffer: memory}
  - deregister: miss
  - register: {id: hit, buffer: memory}
  - check: $hit.hit and not $miss.hit
