about: At the entry limit, idle registrations are evicted, and one that is in use is not.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache, rma]
needs: mr-cache
tune: {mr-cache-entries: 16}
steps:
  - alloc: {rank: 1, id: memory, size: 65 * 128KiB}
  - register: {id: kept, buffer: memory, at: 64 * 128KiB}
  - sample: {rank: 1, id: before}
  - repeat:
      times: 64
      as: i
      steps:
        - register: {id: passing, buffer: memory, at: $i * 128KiB, size: 64KiB}
        - deregister: passing
  - sample: {rank: 1, id: after}
  - check: $after.pinned - $before.pinned <= 16 * 64KiB
  - register: {id: evicted, buffer: memory, size: 64KiB}
  - check: not $evicted.hit
  - write: {rank: 0, region: kept, size: 128KiB}
  - write: {rank: 0, region: evicted, size: 64KiB}
