about: The kernel's monitor sees pages replaced by a system call, which memhooks cannot.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
providers: cxi
needs: mr-cache
tune: {mr-cache: kdreg2}
matrix:
  how: [munmap, map-fixed, mremap, madvise]
steps:
  - alloc: {rank: 0, id: source, size: 256KiB}
  - alloc: {rank: 1, id: target, size: 256KiB}
  - repeat:
      times: 2
      steps:
        - recv: {rank: 1, id: in, buffer: target, tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1}
        - wait: [in, out]
        - remap: {buffer: source, how: $how, via: syscall}
        - remap: {buffer: target, how: $how, via: syscall}
