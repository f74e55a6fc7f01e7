about: Buffers may start at any address and end on any byte.
rule: MSG-1, fi_msg(3)
tags: [rendezvous]
matrix:
  size: [13, 2 * $page_size, 64KiB + 3, 1MiB]
steps:
  - repeat:
      times: 18
      as: i
      steps:
        - alloc: {rank: 0, id: source, size: $size, misalign: $i % 9 + $i / 9 * ($page_size - 9)}
        - alloc: {rank: 1, id: target, size: $size, misalign: $i * 5 % 16}
        - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1}
        - sleep: 1ms
        - recv: {rank: 1, id: unexpected, buffer: target, tag: 1}
        - wait: [out, unexpected]
        - recv: {rank: 0, id: expected, buffer: source, tag: 2}
        - send: {rank: 1, to: 0, id: back, buffer: target, tag: 2}
        - wait: [back, expected]
        - free: source
        - free: target
