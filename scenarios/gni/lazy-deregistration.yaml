about: A closed registration is found again with lazy deregistration, and only then.
rule: GNI-3, fi_gni(7)
tags: [gni, mr-cache]
providers: gni
ranks: 1
matrix:
  cache: [internal, udreg]
  lazy: [on, off]
tune: {mr-cache: $cache, lazy-deregistration: $lazy}
steps:
  - alloc: {rank: 0, id: memory, size: 256KiB}
  - register: {id: first, buffer: memory}
  - deregister: first
  - register: {id: again, buffer: memory}
  - check: $again.hit == ($lazy == on)
