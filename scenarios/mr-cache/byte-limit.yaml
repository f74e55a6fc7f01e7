about: At the byte limit, idle registrations are evicted, and the pinned memory stays within it.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
ranks: 1
tune: {mr-cache-bytes: 8MiB}
steps:
  - alloc: {rank: 0, id: memory, size: 48MiB}
  - sample: {rank: 0, id: before}
  - repeat:
      times: 24
      as: i
      steps:
        - register: {id: passing, buffer: memory, at: $i * 2MiB, size: 1MiB}
        - deregister: passing
  - sample: {rank: 0, id: after}
  - check: $after.pinned - $before.pinned <= 8MiB + 1MiB
