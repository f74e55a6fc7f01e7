name: traffic
steps:
  - pingpong: {between: [0, 1], size: 8, iterations: 10, kind: device}
  - stream: {rank: 0, to: 1, size: 100KiB, count: 9, via: write, kind: device}
  - stream: {rank: 0, to: 1, size: 100KiB, count: 9, chunk: 16KiB, via: read, kind: device}
  - stream: {rank: 0, to: 1, size: 1KiB, count: 20, threads: 2, kind: device}
  - stream: {rank: 0, to: 1, size: 1KiB, count: 20, recover: 5s, kind: device}
---
name: pieces
steps:
  - alloc: {rank: 0, id: source, size: 3000, kind: device}
  - alloc: {rank: 1, id: target, size: 4000, kind: device}
  - recv: {rank: 1, id: in, buffer: target, at: 500, iov: 2, tag: 1}
  - send: {rank: 0, to: 1, id: out, buffer: source, iov: 3, tag: 1}
  - wait: [in, out]
  - free: source
