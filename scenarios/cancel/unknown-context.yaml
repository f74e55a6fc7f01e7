about: Cancelling a context that was never posted harms nothing.
rule: CANCEL-4, fi_endpoint(3)
tags: [cancel, smoke]
steps:
  - cancel: {rank: 1, unknown: true}
  - recv: {rank: 1, id: tagged, size: 8, tag: 7}
  - recv: {rank: 1, id: untagged, size: 8}
  - cancel: {rank: 1, unknown: true}
  - wait: {for: [tagged, untagged], expect: pending, within: 20ms}
  - send: {rank: 0, to: 1, size: 8, tag: 7}
  - send: {rank: 0, to: 1, size: 8}
  - wait: [tagged, untagged]
