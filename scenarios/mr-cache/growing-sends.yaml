about: Ever longer sends from one address, and from addresses inside it, carry all their bytes.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
steps:
  - alloc: {rank: 0, id: source, size: 2MiB}
  - alloc: {rank: 1, id: target, size: 2MiB}
  - repeat:
      times: 8
      as: i
      steps:
        - recv: {rank: 1, id: in, buffer: target, at: $i / 4 * 70001, size: 200000 * ($i + 1), tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: source, at: $i / 4 * 9001, size: 200000 * ($i + 1), tag: 1}
        - wait: [in, out]
