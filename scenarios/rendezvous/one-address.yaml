about: Sends from one address complete in the order of their receives, each with its own context.
rule: BUF-1, fi_msg(3)
tags: [rendezvous, convention]
matrix:
  size: [64KiB + 1, 1MiB]
steps:
  - alloc: {rank: 0, id: source, size: $size}
  - send: {rank: 0, to: 1, id: a, buffer: source, tag: 1}
  - send: {rank: 0, to: 1, id: b, buffer: source, tag: 2}
  - send: {rank: 0, to: 1, id: c, buffer: source, tag: 3}
  - recv: {rank: 1, id: third, size: $size, tag: 3}
  - wait: [third, c]
  - recv: {rank: 1, id: first, size: $size, tag: 1}
  - wait: [first, a]
  - recv: {rank: 1, size: $size, tag: 2}
