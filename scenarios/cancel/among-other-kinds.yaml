about: A receive of each kind can be cancelled while the other kinds stay posted, and work.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  which: [untagged, tagged, masked, directed]
steps:
  - recv: {rank: 1, id: untagged, size: 8}
  - recv: {rank: 1, id: tagged, size: 8, tag: 1}
  - recv: {rank: 1, id: masked, size: 8, tag: 0x20, ignore: 0xf}
  - recv: {rank: 1, id: directed, size: 8, tag: 3, from: 0}
  - cancel: $which
  - wait: {for: $which, expect: FI_ECANCELED}
  - {send: {rank: 0, to: 1, size: 8}, when: $which != untagged}
  - {send: {rank: 0, to: 1, size: 8, tag: 1}, when: $which != tagged}
  - {send: {rank: 0, to: 1, size: 8, tag: 0x22}, when: $which != masked}
  - {send: {rank: 0, to: 1, size: 8, tag: 3}, when: $which != directed}
