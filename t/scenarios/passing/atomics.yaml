name: atomics-race
ranks: 3
steps:
  - alloc: {rank: 0, id: cell, size: 8}
  - register: {id: shared, buffer: cell}
  - atomic: {rank: 1, id: zero, region: shared, op: write, type: uint64, value: 0, fetch: true}
  - wait: zero
  - parallel:
      - [atomic: {rank: 1, id: a, region: shared, op: sum, type: uint64, fetch: true, count: 500}]
      - [atomic: {rank: 2, id: b, region: shared, op: sum, type: uint64, fetch: true, count: 500}]
  - wait: [a, b]
  - atomic: {rank: 1, id: total, region: shared, op: read, type: uint64}
  - wait: total
  - check: $total.value == 1000
---
name: atomic-forms
matrix:
  type: [int8, int64, double]
steps:
  - alloc: {rank: 0, id: cells, size: 256}
  - register: {id: all, buffer: cells}
  - atomic: {rank: 1, id: set, region: all, op: write, type: $type, value: -3, elements: 4, fetch: true}
  - wait: set
  - atomic: {rank: 1, id: swap, region: all, op: cswap, type: $type, compare: -3, value: 5, elements: 4, iov: 2}
  - wait: swap
  - check: $swap.value == -3 and $swap.limit >= 4
  - read: {rank: 1, id: plain, region: all, size: 256}
  - wait: plain
  - atomic: {rank: 1, id: bits, region: all, op: bor, type: $type, if-valid: true, completion: delivery}
  - wait: bits
  - check: $bits.ok == ($type != double)
  - atomic: {rank: 1, region: all, op: sum, type: $type, elements: 2, count: 3, inject: true}
  - atomic: {rank: 1, region: all, op: diff, type: $type, if-valid: true}
---
name: message-settles-atomic
steps:
  - alloc: {rank: 0, id: cell, size: 8}
  - register: {id: shared, buffer: cell}
  - atomic: {rank: 1, id: add, region: shared, op: sum, type: uint64}
  - wait: add
  - send: {rank: 1, to: 0, size: 8}
  - recv: {rank: 0, id: done, size: 8}
  - wait: done
  - write: {rank: 1, id: reset, region: shared, size: 8}
  - wait: reset
  - atomic: {rank: 1, region: shared, op: sum, type: uint64, fetch: true, count: 10}
---
name: source-overwritten
about: Nothing is expected of a message whose buffer a remote access changes.
steps:
  - alloc: {rank: 0, id: source, size: 1MiB}
  - register: {id: shared, buffer: source}
  - send: {rank: 0, to: 1, buffer: source, tag: 1}
  - write: {rank: 1, id: scribble, region: shared, size: 64, offset: 512KiB}
  - wait: {for: scribble, expect: [ok, pending], within: 50ms}
  - recv: {rank: 1, size: 1MiB, tag: 1}
