about: Directed, wildcard and masked receives are searched in the order they were posted.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, matching]
matrix:
  size: [8, 256KiB]
steps:
  - repeat:
      times: 2
      steps:
        - recv: {rank: 1, size: $size, tag: 0, ignore: 0xff}
        - recv: {rank: 1, size: $size, tag: 7, from: 0}
        - recv: {rank: 1, size: $size, tag: 7}
        - recv: {rank: 1, size: $size, tag: 3, ignore: 4, from: 0}
  - send: {rank: 0, to: 1, size: $size, tag: 7, count: 8}
