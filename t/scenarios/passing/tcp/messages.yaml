name: peek
steps:
  - peek: {rank: 1, id: early, tag: 1, within: 0s}
  - wait: {for: early, expect: FI_ENOMSG}
  - send: {rank: 0, to: 1, id: outgoing, size: 40, tag: 0x11}
  - peek: {rank: 1, id: seen, tag: 0x10, ignore: 1, from: 0}
  - wait: {for: seen, len: 40}
  - peek: {rank: 1, id: claimed, tag: 0x11, then: claim}
  - wait: claimed
  - recv: {rank: 1, id: incoming, claim: claimed, size: 40}
  - wait: {for: incoming, message: outgoing}
---
name: discard
steps:
  - send: {rank: 0, to: 1, size: 40, tag: 1, count: 2}
  - send: {rank: 0, to: 1, id: kept, size: 41, tag: 1}
  - peek: {rank: 1, id: dropped, tag: 1, then: discard}
  - wait: dropped
  - peek: {rank: 1, id: claimed, tag: 1, then: claim}
  - wait: claimed
  - recv: {rank: 1, id: dropped-too, claim: claimed, discard: true}
  - wait: dropped-too
  - recv: {rank: 1, id: incoming, size: 64, tag: 1}
  - wait: {for: incoming, message: kept}
---
name: blocking-wait
steps:
  - recv: {rank: 1, id: incoming, size: 8, tag: 1}
  - wait: {for: incoming, expect: pending, within: 30ms, block: true}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - wait: {for: incoming, block: true}
---
name: truncation
steps:
  - recv: {rank: 1, id: short, size: 16, tag: 1}
  - send: {rank: 0, to: 1, id: long, size: 64, tag: 1}
  - wait: {for: short, expect: FI_ETRUNC}
  - wait: {for: long, expect: [ok, error]}
---
name: withdrawn
about: Nothing accepts the connection, so libfabric never takes the send.
providers: [ofi_rxm, strict]
endpoint: {connect: lazy}
steps:
  - pause: 1
  - send: {rank: 0, to: 1, id: refused, size: 8, tag: 1}
  - cancel: refused
  - wait: {for: refused, expect: withdrawn}
