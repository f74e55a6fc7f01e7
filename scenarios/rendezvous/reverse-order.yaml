about: Unexpected messages can be received last to first, so none blocks those behind it.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, convention]
matrix:
  size: [0, 8, $inject_size + 1, 64KiB + 1, 1MiB]
steps:
  - repeat: {times: 4, as: i, steps: [send: {rank: 0, to: 1, size: $size, tag: $i}]}
  - sleep: 20ms
  - repeat:
      times: 4
      as: i
      steps:
        - recv: {rank: 1, id: in, size: $size, tag: 3 - $i}
        - wait: in
