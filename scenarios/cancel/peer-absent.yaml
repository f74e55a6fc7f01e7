about: Cancelling a receive does not depend on the peer that it names.
rule: CANCEL-2, fi_endpoint(3)
tags: [cancel]
matrix:
  peer: [frozen, killed]
steps:
  - recv: {rank: 1, id: doomed, from: 0, size: 1MiB, tag: 1}
  - {freeze: 0, when: $peer == frozen}
  - {kill: 0, when: $peer == killed}
  - sleep: 20ms
  - cancel: doomed
  - wait: {for: doomed, expect: error}
