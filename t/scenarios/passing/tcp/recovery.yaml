name: stream-to-a-restarted-peer
steps:
  - parallel:
      - - stream: {rank: 0, to: 1, id: flow, size: 64, duration: 400ms, recover: 100ms}
      - - sleep: 50ms
        - restart: 1
  - check: $flow.messages > 0
---
name: reopen-at-the-same-address
matrix: {address: [same, reinsert]}
endpoint: {connect: lazy}
steps:
  - reopen: {rank: 1, address: $address}
  - recv: {rank: 1, size: 64, tag: 1}
  - send: {rank: 0, to: 1, size: 64, tag: 1}
