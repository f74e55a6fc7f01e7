about: A message whose receive is already posted arrives whole.
rule: MSG-1, fi_msg(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  size: [0, 1, $inject_size, $inject_size + 1, $page_size - 1, $page_size + 1, 3MiB + 5]
steps:
  - recv: {rank: 1, size: $size, tag: $tag}
  - send: {rank: 0, to: 1, size: $size, tag: $tag}
