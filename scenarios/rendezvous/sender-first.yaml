about: An unexpected message waits for its receive, and then arrives whole.
rule: RM-2, fi_domain(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  size: [0, 1, $inject_size, $inject_size + 1, $page_size - 1, $page_size + 1, 3MiB + 5]
steps:
  - send: {rank: 0, to: 1, size: $size, tag: $tag}
  - sleep: 20ms
  - recv: {rank: 1, size: $size, tag: $tag}
