about: A new endpoint inherits neither the receives nor the unexpected messages of the one before.
rule: CLOSE-1, fi_endpoint(3)
tags: [timeout]
steps:
  - recv: {rank: 1, size: 8, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 2}
  - sleep: 20ms
  - reopen: 1
  - recv: {rank: 1, id: old, size: 8, tag: 2}
  - recv: {rank: 1, id: new, size: 8, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - wait: new
  - wait: {for: old, expect: pending, within: 20ms}
