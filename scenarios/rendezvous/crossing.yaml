about: Two sends that cross both complete, though neither receive is posted yet.
rule: RM-2, fi_domain(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  size: [8, $inject_size + 1, 256KiB + 1, 4MiB]
steps:
  - parallel:
      - [send: {rank: 0, to: 1, size: $size, tag: $tag}]
      - [send: {rank: 1, to: 0, size: $size, tag: $tag}]
  - sleep: 10ms
  - parallel:
      - [recv: {rank: 0, size: $size, tag: $tag}]
      - [recv: {rank: 1, size: $size, tag: $tag}]
