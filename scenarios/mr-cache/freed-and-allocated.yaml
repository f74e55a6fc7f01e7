about: A new buffer that may have the address of a freed one, and another size, is sent right.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
matrix:
  kind: [mmap, heap]
steps:
  - repeat:
      times: 6
      as: i
      steps:
        - alloc: {rank: 0, id: source, size: 256KiB + $i / 2 * 64KiB, kind: $kind}
        - alloc: {rank: 1, id: target, size: 256KiB + $i / 2 * 64KiB, kind: $kind}
        - recv: {rank: 1, id: in, buffer: target, tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1}
        - wait: [in, out]
        - free: source
        - free: target
