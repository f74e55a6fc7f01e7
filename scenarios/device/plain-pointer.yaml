about: What happens to a program that hands over a GPU pointer as if it were the host's?
rule: MR-6, fi_mr(3)
tags: [device]
question: true
matrix:
  side: [send, recv]
  size: [8, 1MiB]
steps:
  - {alloc: {rank: 0, id: source, size: $size, kind: device}, when: $side == send}
  - {alloc: {rank: 0, id: source, size: $size}, when: $side == recv}
  - {alloc: {rank: 1, id: target, size: $size, kind: device}, when: $side == recv}
  - {alloc: {rank: 1, id: target, size: $size}, when: $side == send}
  - recv: {rank: 1, id: in, buffer: target, tag: 1, register: $side != recv}
  - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1, register: $side != send}
  - wait: {for: [in, out], within: 2s}
