about: Each type of cache shares an open registration unless it is none, and carries the right bytes.
rule: GNI-3, fi_gni(7)
tags: [gni, mr-cache]
providers: gni
matrix:
  cache: [internal, udreg, off]
tune: {mr-cache: $cache}
steps:
  - alloc: {rank: 1, id: memory, size: 256KiB}
  - register: {id: first, buffer: memory}
  - register: {id: second, buffer: memory}
  - check: $second.hit == ($cache != off)
  - deregister: first
  - deregister: second
  - remap: {buffer: memory, how: munmap}
  - register: {id: new, buffer: memory}
  - read: {rank: 0, id: get, region: new, size: 256KiB}
  - wait: get
  - write: {rank: 0, region: new, size: 256KiB}
