about: An inject's buffer is free when the call returns, and its success makes no completion.
rule: BUF-2, fi_msg(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  size: [0, 1, $inject_size - 1, $inject_size]
steps:
  - recv: {rank: 1, size: $size, tag: $tag, count: 20}
  - pause: 1
  - send: {rank: 0, to: 1, size: $size, tag: $tag, inject: true, count: 40}
  - resume: 1
  - recv: {rank: 1, size: $size, tag: $tag, count: 20}
