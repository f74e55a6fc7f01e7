about: After device memory is freed and allocated at the same address, transfers use the new pages.
rule: CACHE-1, fi_mr(3)
tags: [device]
matrix:
  side: [source, target]
steps:
  - alloc: {rank: 0, id: source, size: 1MiB, kind: device}
  - alloc: {rank: 1, id: target, size: 1MiB, kind: device}
  - repeat:
      times: 3
      steps:
        - recv: {rank: 1, id: in, buffer: target, tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1}
        - wait: [in, out]
        - remap: {buffer: $side, how: malloc}
