about: Where device memory is taken, messages from and to it arrive whole, expected or not.
rule: MR-6, fi_mr(3)
tags: [device]
matrix:
  size: [1, 4KiB + 1, 4MiB]
steps:
  - alloc: {rank: 0, id: source, size: $size, kind: device}
  - alloc: {rank: 1, id: target, size: $size, kind: device, misalign: 3}
  - recv: {rank: 1, id: on-host, size: $size, tag: 1}
  - send: {rank: 0, to: 1, id: from-device, buffer: source, tag: 1}
  - wait: [on-host, from-device]
  - send: {rank: 0, to: 1, size: $size, tag: 2}
  - recv: {rank: 1, buffer: target, tag: 2}
