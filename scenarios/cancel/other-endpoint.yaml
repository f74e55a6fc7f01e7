about: A cancel leaves the like receive of another endpoint in the process alone.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
ranks: 3
endpoint: {per-process: 2}
steps:
  - recv: {rank: 0, size: 8, tag: 1}
  - recv: {rank: 1, id: doomed, size: 8, tag: 1}
  - cancel: doomed
  - wait: {for: doomed, expect: FI_ECANCELED}
  - send: {rank: 2, to: 0, size: 8, tag: 1}
