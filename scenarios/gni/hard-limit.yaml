about: At the hard limit a registration fails with FI_ENOSPC, and closing one makes room.
rule: GNI-4, fi_gni(7)
tags: [gni, mr-cache]
providers: gni
tune: {mr-cache: internal, registrations: 4}
steps:
  # The ranges lie apart, or the cache would merge them. The provider holds one itself.
  - alloc: {rank: 1, id: memory, size: 5 * 128KiB}
  - register: {id: first, buffer: memory, size: 64KiB}
  - register: {id: second, buffer: memory, at: 128KiB, size: 64KiB}
  - register: {id: third, buffer: memory, at: 256KiB, size: 64KiB}
  - register: {id: excess, buffer: memory, at: 384KiB, size: 64KiB, expect: FI_ENOSPC}
  - deregister: first
  - register: {id: next, buffer: memory, at: 512KiB, size: 64KiB}
  - write: {rank: 0, region: next, size: 64KiB}
