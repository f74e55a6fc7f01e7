about: Replacing one page of a cached buffer, at its start, middle or end, is noticed.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
matrix:
  page: [0, 31, 64]
steps:
  - alloc: {rank: 0, id: source, size: 64 * $page_size, misalign: 100}
  - alloc: {rank: 1, id: target, size: 64 * $page_size, misalign: 100}
  - repeat:
      times: 2
      steps:
        - recv: {rank: 1, id: in, buffer: target, tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1}
        - wait: [in, out]
        - remap: {buffer: source, how: munmap, at: "max($page * $page_size - 100, 0)", size: 1}
        - remap: {buffer: target, how: munmap, at: "max($page * $page_size - 100, 0)", size: 1}
