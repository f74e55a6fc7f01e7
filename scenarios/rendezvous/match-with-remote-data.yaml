about: A message that carries remote CQ data carries its whole tag too.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, matching]
matrix:
  size: [8, 140000]
steps:
  - recv: {rank: 1, size: $size, tag: $tag_mask, count: 3}
  - send: {rank: 0, to: 1, size: $size, tag: $tag_mask, data: 5}
  - send: {rank: 0, to: 1, size: $size, tag: $tag_mask, data: 6, iov: 2}
  - send: {rank: 0, to: 1, size: 8, tag: $tag_mask, data: 7, inject: true}
