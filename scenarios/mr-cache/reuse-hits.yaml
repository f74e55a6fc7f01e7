about: Registering the same memory again is a hit, and pins nothing more.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache, smoke]
needs: mr-cache
matrix:
  size: [1, 1MiB]
steps:
  - alloc: {rank: 1, id: memory, size: $size}
  - register: {id: first, buffer: memory}
  - deregister: first
  - register: {id: again, buffer: memory}
  - write: {rank: 0, id: put, region: again, size: $size}
  - wait: put
  - check: $again.hit and not $first.hit
