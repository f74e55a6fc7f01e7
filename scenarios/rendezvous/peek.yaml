about: A peek reports a waiting message's length and tag, and leaves it where it is.
rule: PEEK-1, fi_tagged(3)
tags: [rendezvous, peek]
matrix:
  size: [0, 8, $inject_size + 1, 1MiB]
steps:
  - send: {rank: 0, to: 1, id: out, size: $size, tag: 0x75}
  - peek: {rank: 1, id: once, tag: 0x75}
  - peek: {rank: 1, id: masked, tag: 0x70, ignore: 0xf, within: 0s}
  - wait: {for: [once, masked], message: out}
  - recv: {rank: 1, size: $size, tag: 0x75}
