about: A cancelled receive's buffer stays untouched when its message comes, and can be used or freed.
rule: BUF-1, fi_msg(3)
tags: [cancel]
matrix:
  then: [keep, reuse, free]
  size: [8, 1MiB]
steps:
  - alloc: {rank: 1, id: target, size: $size}
  - recv: {rank: 1, id: doomed, buffer: target, tag: 1}
  - cancel: doomed
  - wait: {for: doomed, expect: FI_ECANCELED}
  - free: target
    when: $then == free
  - recv: {rank: 1, buffer: target, tag: 2}
    when: $then == reuse
  - send: {rank: 0, to: 1, size: $size, tag: 2}
    when: $then == reuse
  - send: {rank: 0, to: 1, size: $size, tag: 1}
  - sleep: 20ms
  - recv: {rank: 1, size: $size, tag: 1}
