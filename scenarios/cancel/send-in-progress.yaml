about: A send too large for any buffering, cancelled on its way, ends once, and so does the next.
rule: CANCEL-4, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
steps:
  - recv: {rank: 1, id: in, size: 24MiB, tag: $tag}
  - pause: 1
  - send: {rank: 0, to: 1, id: out, size: 24MiB, tag: $tag}
  - send: {rank: 0, to: 1, id: queued, size: 8, tag: $tag}
  - cancel: [queued, out]
  - resume: 1
  - wait: {for: [out, queued], expect: [ok, FI_ECANCELED, withdrawn]}
  - wait: {for: in, expect: [ok, error, pending], within: 200ms}
