about: Past the stale limit, the closed registration that has waited longest is dropped.
rule: GNI-4, fi_gni(7)
tags: [gni, mr-cache]
providers: gni
ranks: 1
tune: {mr-cache: internal, mr-cache-entries: 4, lazy-deregistration: on}
steps:
  - alloc: {rank: 0, id: memory, size: 8 * 128KiB}
  - repeat:
      times: 8
      as: i
      steps:
        - register: {id: passing, buffer: memory, at: $i * 128KiB, size: 64KiB}
        - deregister: passing
  - register: {id: newest, buffer: memory, at: 7 * 128KiB, size: 64KiB}
  - register: {id: oldest, buffer: memory, size: 64KiB}
  - check: $newest.hit and not $oldest.hit
