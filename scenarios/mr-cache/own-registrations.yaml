about: Buffers that the application registers itself can be used whole and in part.
rule: MR-2, fi_mr(3)
tags: [mr-cache]
endpoint: {mr-local: true}
matrix:
  size: [100, 1MiB]
steps:
  - alloc: {rank: 0, id: source, size: 2 * $size}
  - alloc: {rank: 1, id: target, size: 2 * $size}
  - register: {id: out, buffer: source, access: [send]}
  - register: {id: in, buffer: target, access: [recv]}
  - recv: {rank: 1, buffer: target, at: 3, size: $size, tag: 1}
  - send: {rank: 0, to: 1, buffer: source, at: $size, tag: 1}
