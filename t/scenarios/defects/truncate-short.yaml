about: A short message is truncated, and the next one arrives.
steps:
  - recv: {rank: 1, id: short, size: 16, tag: 3}
  - send: {rank: 0, to: 1, id: long, size: 64, tag: 3}
  - wait: {for: short, expect: FI_ETRUNC}
  - wait: {for: long, expect: [ok, error]}
  - recv: {rank: 1, size: 64, tag: 4}
  - send: {rank: 0, to: 1, size: 64, tag: 4}
