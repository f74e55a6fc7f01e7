about: Messages on both sides of the switch to rendezvous arrive whole, whoever is first.
rule: MSG-1, fi_msg(3)
tags: [rendezvous]
needs: rendezvous
matrix:
  tag: [7, none]
  size: [$rendezvous_threshold - 1, $rendezvous_threshold, $rendezvous_threshold + 1]
steps:
  - recv: {rank: 1, id: expected, size: $size, tag: $tag}
  - send: {rank: 0, to: 1, size: $size, tag: $tag, count: 2}
  - wait: expected
  - sleep: 20ms
  - recv: {rank: 1, size: $size, tag: $tag}
