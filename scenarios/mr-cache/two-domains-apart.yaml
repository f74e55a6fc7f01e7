about: One domain's registration is no hit in another, and each key works in its own.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache, rma]
needs: mr-cache
ranks: 3
endpoint: {per-process: 2, domains: separate}
steps:
  - alloc: {rank: 0, id: memory, size: 64KiB}
  - register: {id: one, buffer: memory}
  - register: {id: other, buffer: memory, rank: 1}
  - write: {rank: 2, id: put, region: one, size: 64KiB}
  - wait: put
  - deregister: one
  - read: {rank: 2, id: get, region: other, size: 64KiB}
  - wait: get
  - check: not $other.hit
