about: A cancelled send ends once, one way or the other; which is recorded.
rule: CANCEL-4, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
  size: [8, 1MiB]
steps:
  - pause: 1
  - send: {rank: 0, to: 1, id: out, size: $size, tag: $tag}
  - cancel: out
  - wait: {for: out, expect: [ok, FI_ECANCELED, withdrawn, pending], within: 20ms}
  - resume: 1
  - recv: {rank: 1, id: in, size: $size, tag: $tag}
  - wait: {for: out, expect: [ok, FI_ECANCELED, withdrawn]}
  - wait: {for: in, expect: pending, within: 50ms}
    when: $out.failed
  - send: {rank: 0, to: 1, size: $size, tag: $tag, count: $out.failed}
  - wait: in
