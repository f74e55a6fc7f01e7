about: After new pages replace a buffer, a receive into it fills the new ones.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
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
  - recv: {rank: 1, id: before, buffer: memory, tag: 1}
  - send: {rank: 0, to: 1, size: 256KiB, tag: 1}
  - wait: before
  - remap: {buffer: memory, how: $how, via: $via}
  - recv: {rank: 1, id: after, buffer: memory, tag: 1}
  - send: {rank: 0, to: 1, size: 256KiB, tag: 1}
