about: Closing one of two registrations of the same memory leaves the other working.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache, rma]
needs: mr-cache
matrix:
  closed: [first, second]
steps:
  - alloc: {rank: 1, id: memory, size: 64KiB}
  - register: {id: first, buffer: memory}
  - register: {id: second, buffer: memory}
  - deregister: $closed
  - {write: {rank: 0, region: second, size: 64KiB}, when: $closed == first}
  - {write: {rank: 0, region: first, size: 64KiB}, when: $closed == second}
