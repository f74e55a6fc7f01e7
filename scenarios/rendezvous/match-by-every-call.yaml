about: Every way of sending carries the whole tag, expected or not.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, matching]
matrix:
  tag: [$tag_mask, $tag_mask / 3]
  size: [8, 140000]
steps:
  - recv: {rank: 1, id: expected, size: $size, tag: $tag, count: 3}
  - repeat:
      times: 2
      steps:
        - send: {rank: 0, to: 1, size: $size, tag: $tag, iov: 2}
        - send: {rank: 0, to: 1, size: $size, tag: $tag, completion: transmit}
        - send: {rank: 0, to: 1, size: 8, tag: $tag, inject: true}
  - wait: expected
  - recv: {rank: 1, size: $size, tag: $tag, count: 3, iov: 2}
