about: A receive cancelled in mid-transfer gets its message, or is cancelled; both ends carry on.
rule: CANCEL-4, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
  size: [256KiB, 16MiB]
steps:
  - send: {rank: 0, to: 1, id: out, size: $size, tag: $tag}
  - sleep: 20ms
  - pause: 0
  - recv: {rank: 1, id: in, size: $size, tag: $tag}
  - cancel: in
  - resume: 0
  - wait: {for: in, expect: [ok, FI_ECANCELED]}
  - recv: {rank: 1, id: instead, size: $size, tag: $tag, count: $in.failed}
  - wait: {for: out, expect: [ok, error]}
  - wait: {for: instead, expect: [ok, pending], within: 500ms}
  - recv: {rank: 0, size: $size, tag: $tag}
  - send: {rank: 1, to: 0, size: $size, tag: $tag}
