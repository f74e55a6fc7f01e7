name: malloc
steps:
  - alloc: {rank: 0, id: source, size: 1MiB, kind: heap}
  - remap: {buffer: source, how: malloc}
  - recv: {rank: 1, size: 1MiB, tag: 1}
  - send: {rank: 0, to: 1, buffer: source, tag: 1}
---
name: huge
steps:
  - alloc: {rank: 0, id: source, size: 2MiB, kind: huge}
  - recv: {rank: 1, size: 2MiB, tag: 1}
  - send: {rank: 0, to: 1, buffer: source, tag: 1}
---
name: kdreg
endpoint: {hold: kdreg}
steps:
  - sleep: 1ms
