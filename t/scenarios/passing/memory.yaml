name: alloc
matrix: {kind: [heap, mmap, memfd]}
steps:
  - alloc: {rank: 0, id: source, size: 8KiB, kind: $kind, misalign: 3}
  - alloc: {rank: 1, id: sink, size: 8KiB, kind: $kind}
  - recv: {rank: 1, id: incoming, buffer: sink, at: 100, size: 5000, tag: 1}
  - send: {rank: 0, to: 1, id: outgoing, buffer: source, at: 7, size: 5000, tag: 1}
  - wait: [incoming, outgoing]
  - free: source
---
name: remap
matrix: {how: [munmap, map-fixed, mremap, madvise, hole-punch]}
steps:
  - alloc: {rank: 0, id: source, size: 64KiB, kind: memfd}
    when: $how == hole-punch
  - alloc: {rank: 0, id: source, size: 64KiB}
    when: $how != hole-punch
  - remap: {buffer: source, how: $how}
  - remap: {buffer: source, how: $how, via: syscall, at: $page_size, size: $page_size}
    when: 2 * $page_size <= 64KiB
  - recv: {rank: 1, id: incoming, size: 64KiB, tag: 1}
  - send: {rank: 0, to: 1, id: outgoing, buffer: source, tag: 1}
  - wait: {for: incoming, message: outgoing}
---
name: remap-the-break
steps:
  - alloc: {rank: 0, id: source, size: 64KiB, kind: heap}
  - remap: {buffer: source, how: brk}
  - recv: {rank: 1, size: 64KiB, tag: 1}
  - send: {rank: 0, to: 1, buffer: source, tag: 1}
---
name: write-then-read
steps:
  - alloc: {rank: 1, id: target, size: 64KiB}
  - register: {id: window, buffer: target, access: [remote-read, remote-write], expect: ok}
  - check: $window.ok == 1 and $window.us >= 0
  - write: {rank: 0, id: put, region: window, offset: 100, size: 5000, completion: delivery}
  - wait: put
  - read: {rank: 0, id: get, region: window, size: 64KiB, count: 2}
  - wait: get
  - deregister: window
  - free: target
---
name: inject-a-write-into-a-part
steps:
  - alloc: {rank: 1, id: target, size: 8KiB}
  - register: {id: window, buffer: target, at: 4KiB, size: 1KiB}
  - write: {rank: 0, region: window, offset: 8, size: 32, inject: true}
---
name: send-from-registered-memory
steps:
  - alloc: {rank: 0, id: source, size: 8KiB}
  - register: {id: region, buffer: source}
  - recv: {rank: 1, size: 8KiB, tag: 1, count: 2}
  - send: {rank: 0, to: 1, buffer: source, tag: 1, count: 2}
---
name: writes-beside-a-contested-one
about: A write that completes while the buffer is being inspected for another is not missing.
ranks: 3
steps:
  - alloc: {rank: 2, id: target, size: 1MiB}
  - register: {id: region, buffer: target}
  - repeat:
      times: 100
      steps:
        - parallel:
            - - write: {rank: 0, id: first, region: region, size: 8}
              - write: {rank: 0, id: second, region: region, size: 8}
            - - write: {rank: 1, id: beside, region: region, size: 64, offset: 4KiB}
        - wait: [first, second, beside]
