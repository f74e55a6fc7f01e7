about: Tagged and untagged messages never match each other's receives.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, matching]
matrix:
  size: [8, 256KiB]
steps:
  - recv: {rank: 1, id: tagged, size: $size, tag: 0, ignore: $tag_mask}
  - recv: {rank: 0, id: untagged, size: $size}
  - send: {rank: 0, to: 1, size: $size}
  - send: {rank: 1, to: 0, size: $size, tag: 0}
  - wait: {for: [tagged, untagged], expect: pending, within: 20ms}
  - recv: {rank: 1, size: $size}
  - recv: {rank: 0, size: $size, tag: 0}
  - send: {rank: 0, to: 1, size: $size, tag: 0}
  - send: {rank: 1, to: 0, size: $size}
  - wait: [tagged, untagged]
