about: With the cache off, even pages replaced behind libc's back are sent right.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
tune: {mr-cache: off}
matrix:
  how: [munmap, madvise]
steps:
  - alloc: {rank: 0, id: memory, size: 256KiB}
  - recv: {rank: 1, size: 256KiB, tag: 1, count: 2}
  - send: {rank: 0, to: 1, id: before, buffer: memory, tag: 1}
  - wait: before
  - remap: {buffer: memory, how: $how, via: syscall}
  - send: {rank: 0, to: 1, id: after, buffer: memory, tag: 1}
