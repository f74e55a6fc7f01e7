name: receive-for-an-old-address
about: A receive that names a peer's old endpoint is not owed the new one's messages.
steps:
  - recv: {rank: 1, from: 0, size: 8, tag: 7}
  - reopen: 0
  - recv: {rank: 1, id: new, from: 0, size: 8, tag: 7}
  - send: {rank: 0, to: 1, size: 8, tag: 7}
  - wait: {for: new, expect: [ok, pending], within: 200ms}
---
name: cancel-after-restart
about: The new process has never heard of the operation.
steps:
  - recv: {rank: 1, id: old, size: 8, tag: 7}
  - send: {rank: 0, to: 1, size: 8, tag: 7}
  - wait: old
  - restart: 1
  - cancel: old
---
name: reopen-resumes
steps:
  - close: 1
  - pause: 1
  - reopen: 1
  - recv: {rank: 1, size: 8, tag: 7}
  - send: {rank: 0, to: 1, size: 8, tag: 7}
---
name: write-of-a-lost-rank
about: A write that had not landed when its rank was killed is not owed.
steps:
  - alloc: {rank: 1, id: target, size: 4KiB}
  - register: {id: region, buffer: target}
  - pause: 1
  - write: {rank: 0, region: region, size: 8, inject: true}
  - restart: 0
