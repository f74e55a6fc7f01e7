about: The hundredth replacement of a buffer's pages is noticed like the first, and leaks no pins.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
steps:
  - alloc: {rank: 0, id: memory, size: 256KiB}
  - sample: {rank: 0, id: before}
  - repeat:
      times: 100
      steps:
        - recv: {rank: 1, id: in, size: 256KiB, tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: memory, tag: 1}
        - wait: [in, out]
        - remap: {buffer: memory, how: map-fixed}
  - sample: {rank: 0, id: after}
  - check: $after.pinned - $before.pinned <= 4MiB
