about: May a program hand over a GPU pointer if it asks for FI_HMEM and registers the memory?
rule: MR-6, fi_mr(3)
tags: [device]
question: true
matrix:
  size: [8, 1MiB]
steps:
  - alloc: {rank: 0, id: source, size: $size, kind: device}
  - alloc: {rank: 1, id: target, size: $size, kind: device}
  - recv: {rank: 1, id: in, buffer: target, tag: 1}
  - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1}
  - wait: {for: [in, out], within: 2s}
