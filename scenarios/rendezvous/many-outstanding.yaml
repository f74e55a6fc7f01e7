about: Hundreds of rendezvous sends can be outstanding in both directions.
rule: RM-1, fi_domain(3)
tags: [rendezvous]
needs: rendezvous
matrix:
  tag: [7, none]
steps:
  - require: {that: $rendezvous_threshold < 1MiB, because: hundreds of such messages take too long}
  - parallel:
      - [send: {rank: 0, to: 1, size: $rendezvous_threshold, tag: $tag, count: 300}]
      - [send: {rank: 1, to: 0, size: $rendezvous_threshold, tag: $tag, count: 300}]
  - recv: {rank: 0, size: $rendezvous_threshold, tag: $tag, count: 300}
  - recv: {rank: 1, size: $rendezvous_threshold, tag: $tag, count: 300}
