about: After new pages replace a region and it is registered again, peers reach the new ones.
rule: MR-4, fi_mr(3)
tags: [mr-cache, rma]
needs: mr-cache
tune: {mr-cache: $monitor}
matrix:
  monitor: [default, memhooks, userfaultfd]
  via: [libc, syscall]
  how: [munmap, map-fixed, mremap, madvise, malloc, brk, hole-punch]
steps:
  - require: {that: $how != malloc or $via == libc, because: malloc has no system call of its own}
  - {alloc: {rank: 1, id: memory, size: 256KiB, kind: heap}, when: $how == malloc or $how == brk}
  - {alloc: {rank: 1, id: memory, size: 256KiB, kind: memfd}, when: $how == hole-punch}
  - alloc: {rank: 1, id: memory, size: 256KiB}
    when: $how != malloc and $how != brk and $how != hole-punch
  - register: {id: old, buffer: memory}
  - read: {rank: 0, id: before, region: old, size: 256KiB}
  - wait: before
  - deregister: old
  - remap: {buffer: memory, how: $how, via: $via}
  - register: {id: new, buffer: memory}
  - read: {rank: 0, id: get, region: new, size: 256KiB}
  - wait: get
  - write: {rank: 0, region: new, size: 256KiB}
