name: messages
ranks: 3
endpoint: {cqs: separate, reuse-contexts: true}
timeout: 10min
matrix:
  size: [$inject_size + 1]
steps:
  - recv: {rank: 1, id: cancelled, size: 64, tag: 1}
  - cancel: cancelled
  - cancel: {rank: 1, unknown: true}
  - wait: {for: cancelled, expect: FI_ECANCELED}
  - repeat:
      times: 3
      as: round
      steps:
        - recv: {rank: 1, id: r, size: 1MiB, tag: 0x10, ignore: 0xf, from: 0, iov: 2}
        - send: {rank: 0, to: 1, id: s, size: $size << 6 * $round, tag: 0x10 + $round, iov: 3,
                 descending: true, data: 7}
        - wait: {for: r, message: s, len: $size << 6 * $round}
        - sleep: 1ms
          when: $round == 1
  - repeat:
      times: 2
      steps:
        - send: {rank: 2, to: 1, size: $inject_size, inject: true, count: 3}
        - recv: {rank: 1, id: plain, size: $size, count: 3}
        - wait: plain
  - send: {rank: 0, to: 2, size: 100, tag: 2, count: 2, completion: transmit}
  - peek: {rank: 2, id: found, tag: 2, then: claim}
  - peek: {rank: 2, tag: 2, then: discard}
  - peek: {rank: 2, id: missed, tag: 2, within: 0s}
  - wait: {for: missed, expect: FI_ENOMSG}
  - recv: {rank: 2, claim: found, size: 100}
  - recv: {rank: 0, id: many, size: 1000, multi: true, min-free: 200}
  - send: {rank: 2, to: 0, size: 300, count: 3}
  - wait: {for: many, messages: 3}
  - recv: {rank: 0, id: never, size: 8, tag: 3}
  - wait: {for: never, expect: pending, within: 10ms, block: true}
---
name: memory
steps:
  - alloc: {rank: 0, id: source, size: 256KiB, kind: heap, misalign: 3}
  - alloc: {rank: 1, id: target, size: 256KiB}
  - register: {id: old, buffer: target, at: 4KiB, size: 64KiB, access: [remote-write, remote-read]}
  - write: {rank: 0, id: put, region: old, offset: 5, buffer: source, at: 9, size: 10000}
  - wait: put
  - read: {rank: 0, id: get, region: old, size: 64KiB}
  - wait: get
  - write: {rank: 0, region: old, size: 8, inject: true}
  - deregister: old
  - remap: {buffer: target, how: munmap, via: syscall}
  - remap: {buffer: target, how: madvise, at: 8KiB, size: 8KiB}
  - remap: {buffer: source, how: mremap}
  - remap: {buffer: source, how: map-fixed}
  - register: {id: new, buffer: target, reuse-key: true}
  - recv: {rank: 1, id: in, buffer: target, tag: 1}
  - send: {rank: 0, to: 1, id: out, buffer: source, size: 200KiB, tag: 1}
  - wait: [in, out]
  - free: source
---
name: ranks
ranks: 4
endpoint: {connect: lazy}
steps:
  - pause: 1
  - send: {rank: 0, to: 1, id: held, size: 1MiB, tag: 1}
  - wait: {for: held, expect: pending, within: 20ms}
  - resume: 1
  - recv: {rank: 1, id: first, size: 1MiB, tag: 1}
  - wait: [first, held]
  - recv: {rank: 1, id: second, size: 8, tag: 2}
  - freeze: 1
  - send: {rank: 0, to: 1, size: 8, tag: 2}
  - sleep: 20ms
  - thaw: 1
  - wait: second
  - recv: {rank: 2, size: 8, tag: 9}
  - kill: 2
  - restart: 2
  - recv: {rank: 3, size: 8, tag: 9}
  - close: 3
  - reopen: {rank: 3, address: reinsert}
  - recv: {rank: 3, size: 8, tag: 3}
  - send: {rank: 2, to: 3, size: 8, tag: 3}
