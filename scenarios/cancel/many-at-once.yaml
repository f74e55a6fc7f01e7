about: Each of many receives that are cancelled in a burst gets its own error entry.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
  count: [2, 200]
steps:
  - recv: {rank: 1, id: all, size: 64, tag: $tag, count: $count}
  - cancel: all
  - wait: {for: all, expect: FI_ECANCELED}
  - recv: {rank: 1, size: 64, tag: $tag, count: 2}
  - send: {rank: 0, to: 1, size: 64, tag: $tag, count: 2}
