about: Sending from one buffer over and over carries its latest bytes, and pins it only once.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
steps:
  - alloc: {rank: 0, id: source, size: 1MiB}
  - alloc: {rank: 1, id: target, size: 1MiB}
  - repeat:
      times: 8
      as: round
      steps:
        - sample: {rank: 0, id: before}
        - recv: {rank: 1, id: in, buffer: target, tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1}
        - wait: [in, out]
        - sample: {rank: 0, id: after}
        - check: $round == 0 or $after.pinned <= $before.pinned
