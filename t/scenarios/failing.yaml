name: status
about: "wrong-result: ended with ok instead of FI_ECANCELED"
steps:
  - recv: {rank: 1, id: incoming, size: 8, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - wait: {for: incoming, expect: FI_ECANCELED} # here
---
name: cancelled
about: "wrong-result: ended with FI_ECANCELED instead of ok"
steps:
  - recv: {rank: 1, id: incoming, size: 8, tag: 1}
  - cancel: incoming
  - wait: incoming # here
---
name: not-pending
about: "wrong-result: ended with ok instead of pending"
steps:
  - recv: {rank: 1, size: 8, tag: 1}
  - send: {rank: 0, to: 1, id: outgoing, size: 8, tag: 1}
  - wait: outgoing
  - wait: {for: outgoing, expect: pending, within: 10ms} # here
---
name: len
about: "wrong-result: reported len 8 instead of 9"
steps:
  - recv: {rank: 1, id: incoming, size: 16, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - wait: {for: incoming, len: 9} # here
---
name: olen
about: "wrong-result: reported olen 0 instead of 1"
steps:
  - recv: {rank: 1, id: incoming, size: 16, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - wait: {for: incoming, olen: 1} # here
---
name: message
about: "wrong-result: instead of 'second'"
steps:
  - recv: {rank: 1, id: incoming, size: 32, tag: 1}
  - send: {rank: 0, to: 1, size: 32, tag: 1}
  - send: {rank: 0, to: 1, id: second, size: 32, tag: 1}
  - wait: {for: incoming, message: second} # here
---
name: messages
about: "timeout: reported messages 1 instead of 2"
steps:
  - recv: {rank: 1, id: pool, size: 1KiB, multi: true, min-free: 64}
  - send: {rank: 0, to: 1, size: 32}
  - wait: {for: pool, messages: 1}
  - wait: {for: pool, messages: 2, within: 20ms} # here
---
name: other-tag
about: "timeout: no message that it allows has been sent"
steps:
  - recv: {rank: 1, id: incoming, size: 8, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 2}
  - wait: {for: incoming, within: 20ms} # here
---
name: one-of-a-count
about: "timeout: did not complete"
steps:
  - recv: {rank: 1, id: incoming, size: 8, tag: 1, count: 3}
  - send: {rank: 0, to: 1, size: 8, tag: 1, count: 2}
  - wait: {for: incoming, within: 20ms} # here
---
name: left-over
about: "timeout: did not complete"
steps:
  - recv: {rank: 1, size: 8, tag: 1} # here
  - sleep: 1ms
---
name: paused-peer
about: "timeout: the message has not been received"
steps:
  - recv: {rank: 1, size: 1MiB, tag: 1}
  - pause: 1
  - send: {rank: 0, to: 1, id: outgoing, size: 1MiB, tag: 1}
  - wait: {for: outgoing, within: 20ms} # here
---
name: peek
about: "wrong-result: ended with FI_ENOMSG instead of ok"
steps:
  - peek: {rank: 1, id: look, tag: 1, within: 10ms}
  - wait: look # here
---
name: blocking-wait
about: "timeout: fi_cq_sread"
steps:
  - recv: {rank: 1, id: never, size: 8, tag: 1}
  - wait: {for: never, within: 20ms, block: true} # here
---
name: write
about: "wrong-result: ended with ok instead of FI_EACCES"
steps:
  - alloc: {rank: 1, id: target, size: 64}
  - register: {id: window, buffer: target}
  - write: {rank: 0, id: put, region: window, size: 64}
  - wait: {for: put, expect: FI_EACCES} # here
---
name: read
about: "wrong-result: ended with ok instead of"
steps:
  - alloc: {rank: 1, id: target, size: 64}
  - register: {id: window, buffer: target}
  - read: {rank: 0, id: get, region: window, size: 64}
  - wait: {for: get, expect: error} # here
---
name: register
about: "wrong-result: registering 64 bytes of 'target': it succeeded"
steps:
  - alloc: {rank: 1, id: target, size: 64}
  - register: {id: window, buffer: target, expect: FI_ENOMEM} # here
---
name: fork
about: "wrong-result: the child of rank 0 ended with"
steps:
  - fork: {rank: 0, child: exit, expect: error} # here
---
name: pingpong
about: "wrong-result: the pingpong of 8 bytes from rank 0 to rank 1 ended well"
steps:
  - pingpong: {between: [0, 1], size: 8, iterations: 2, expect: error} # here
---
name: stream
about: "wrong-result: the stream of 8 bytes from rank 0 to rank 1 ended well"
steps:
  - stream: {rank: 0, to: 1, size: 8, count: 2, expect: error} # here
---
name: check
about: "wrong-result: $incoming.ok is 2"
steps:
  - recv: {rank: 1, id: incoming, size: 8, tag: 1, count: 2}
  - send: {rank: 0, to: 1, size: 8, tag: 1, count: 2}
  - wait: incoming
  - check: $incoming.ok == 3 # here
---
name: because
about: "wrong-result: two ranks are too few"
steps:
  - check: {that: $ranks > 2, because: two ranks are too few} # here
---
name: last-round
about: "wrong-result: $round is 2"
steps:
  - repeat:
      times: 3
      as: round
      steps:
        - check: $round < 2 # here
---
name: one-branch
about: "wrong-result: 1 == 2"
steps:
  - parallel:
      - - sleep: 10min
      - - check: 1 == 2 # here
          when: $ranks == 2
---
name: endpoint # here
about: "wrong-result: the endpoint opened"
endpoint: {expect: FI_ENOMEM}
steps:
  - sleep: 1ms
---
name: timeout
about: "timeout: did not end within its timeout"
timeout: 300ms
steps:
  - repeat:
      times: 1000
      steps:
        - recv: {rank: 1, id: never, size: 8, tag: 1} # here
        - wait: {for: never, within: 10min} # here
---
name: stream-cut-off
about: "wrong-result: it was killed"
steps:
  - parallel:
      - - stream: {rank: 0, to: 1, size: 64, duration: 30s, recover: 10s} # here
      - - sleep: 50ms
        - kill: 0
