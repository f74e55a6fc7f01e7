about: Flushing the cache drops the closed registrations, and spares those in use.
rule: GNI-3, fi_gni(7)
tags: [gni, mr-cache]
providers: gni
tune: {mr-cache: internal, lazy-deregistration: on}
steps:
  - alloc: {rank: 1, id: memory, size: 256KiB}
  - register: {id: kept, buffer: memory, size: 64KiB}
  - register: {id: closed, buffer: memory, at: 128KiB, size: 64KiB}
  - deregister: closed
  - flush: 1
  - write: {rank: 0, id: put, region: kept, size: 64KiB}
  - wait: put
  - register: {id: again, buffer: memory, at: 128KiB, size: 64KiB}
  - check: not $again.hit
