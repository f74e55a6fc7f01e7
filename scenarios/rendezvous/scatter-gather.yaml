about: Pieces are gathered and scattered in list order, however each side cuts the message.
rule: MSG-1, fi_msg(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  descending: [false, true]
  size: [2, 61, $inject_size + 1, 1MiB + 1]
steps:
  - recv: {rank: 1, id: expected, size: $size, tag: $tag, iov: $iov_limit, descending: $descending}
  - send: {rank: 0, to: 1, size: $size, tag: $tag, iov: 2, descending: $descending}
  - send: {rank: 0, to: 1, size: $size, tag: $tag, iov: $iov_limit, descending: $descending}
  - send: {rank: 0, to: 1, size: $size, tag: $tag}
  - wait: expected
  - sleep: 10ms
  - recv: {rank: 1, size: $size, tag: $tag}
  - recv: {rank: 1, size: 2 * $size, tag: $tag, iov: "min($iov_limit, 3)", descending: $descending}
