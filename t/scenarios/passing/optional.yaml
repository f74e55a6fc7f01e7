# What the strict provider rightly refuses in some of its modes.
name: multi-receive
steps:
  - recv: {rank: 1, id: pool, size: 256, multi: true, min-free: 64, repost: true}
  - repeat:
      times: 6
      as: round
      steps:
        - send: {rank: 0, to: 1, size: 64}
        - wait: {for: pool, messages: $round + 1}
---
name: unregistered
endpoint: {mr-local: false}
steps:
  - recv: {rank: 1, size: 64, tag: 1, register: false}
  - send: {rank: 0, to: 1, size: 64, tag: 1, register: false}
