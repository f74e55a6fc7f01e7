about: Replacing the first or the second half of a cached buffer is noticed.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
matrix:
  at: [0, 256KiB]
steps:
  - alloc: {rank: 0, id: source, size: 512KiB}
  - alloc: {rank: 1, id: target, size: 512KiB}
  - repeat:
      times: 3
      steps:
        - recv: {rank: 1, id: in, buffer: target, tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1}
        - wait: [in, out]
        - remap: {buffer: source, how: munmap, at: $at, size: 256KiB}
        - remap: {buffer: target, how: munmap, at: $at, size: 256KiB}
