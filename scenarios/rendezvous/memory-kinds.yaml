about: Heap, shared and huge-page memory can be sent from and received into.
rule: MSG-1, fi_msg(3)
tags: [rendezvous]
matrix:
  kind: [heap, memfd, huge]
steps:
  - alloc: {rank: 0, id: source, size: 1MiB, kind: $kind}
  - alloc: {rank: 1, id: target, size: 1MiB, kind: $kind}
  - recv: {rank: 1, buffer: target, size: 100, tag: 1}
  - recv: {rank: 1, buffer: target, at: 100, tag: 2}
  - send: {rank: 0, to: 1, buffer: source, at: 100, tag: 2}
  - send: {rank: 0, to: 1, buffer: source, size: 100, tag: 1}
