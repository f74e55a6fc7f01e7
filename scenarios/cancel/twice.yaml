about: A second cancel adds no completion, and does not hit the next receive.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
steps:
  - recv: {rank: 1, id: doomed, size: 8, tag: $tag}
  - recv: {rank: 1, id: next, size: 8, tag: $tag}
  - cancel: [doomed, doomed]
  - wait: {for: doomed, expect: FI_ECANCELED}
  - cancel: doomed
  - wait: {for: next, expect: pending, within: 20ms}
  - send: {rank: 0, to: 1, size: 8, tag: $tag}
  - wait: next
