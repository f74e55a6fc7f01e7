about: Remote CQ data arrives with its own message, by every protocol, expected or not.
rule: MSG-1, fi_msg(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  size: [0, $inject_size + 1, 1MiB]
steps:
  - recv: {rank: 1, id: expected, size: $size, tag: $tag}
  - send: {rank: 0, to: 1, size: $size, tag: $tag, data: 0xfedcba98}
  - send: {rank: 0, to: 1, size: $size, tag: $tag, data: 0}
  - send: {rank: 0, to: 1, size: $size, tag: $tag, data: 1, iov: 2}
  - send: {rank: 0, to: 1, size: "min($size, $inject_size)", tag: $tag, data: 0x80000001, inject: true}
  - wait: expected
  - sleep: 10ms
  - recv: {rank: 1, size: $size, tag: $tag, count: 3}
