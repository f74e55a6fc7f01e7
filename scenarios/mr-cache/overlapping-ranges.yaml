about: A range that overlaps or outgrows a cached one is reachable from its first byte to its last.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache, rma]
needs: mr-cache
matrix:
  first: [open, closed]
  at: [0, 100KiB, 150KiB]
steps:
  - alloc: {rank: 1, id: memory, size: 512KiB}
  - register: {id: small, buffer: memory, at: 100KiB, size: 100KiB}
  - {deregister: small, when: $first == closed}
  - register: {id: large, buffer: memory, at: $at, size: 300KiB}
  - read: {rank: 0, id: get, region: large, size: 300KiB}
  - wait: get
  - write: {rank: 0, id: put, region: large, size: 300KiB}
  - wait: put
  - {read: {rank: 0, region: small, size: 100KiB}, when: $first == open}
