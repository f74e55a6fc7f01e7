about: A receive that names its source gets the message ahead of a later one for any source.
rule: DIRECT-1, fi_getinfo(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
steps:
  - recv: {rank: 1, id: directed, size: 8, tag: $tag, from: 0}
  - recv: {rank: 1, size: 8, tag: $tag}
  - send: {rank: 0, to: 1, size: 8, tag: $tag}
  - wait: directed
  - send: {rank: 0, to: 1, size: 8, tag: $tag}
