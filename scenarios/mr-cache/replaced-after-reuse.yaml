about: New pages are noticed under a buffer that has already been a cache hit several times.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
matrix:
  size: [8KiB, 1MiB]
steps:
  - alloc: {rank: 0, id: source, size: $size}
  - alloc: {rank: 1, id: target, size: $size}
  - repeat:
      times: 10
      as: round
      steps:
        - recv: {rank: 1, id: in, buffer: target, tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1}
        - wait: [in, out]
        - {remap: {buffer: source, how: munmap}, when: $round % 4 == 3}
        - {remap: {buffer: target, how: munmap}, when: $round % 4 == 3}
