about: Every length up to 300 bytes arrives whole, and so does every 257th up to 75 KiB.
rule: MSG-1, fi_msg(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  stride: [1, 257]
steps:
  - repeat:
      times: 301
      as: i
      steps:
        - recv: {rank: 1, id: expected, size: $i * $stride, tag: $tag}
        - send: {rank: 0, to: 1, id: out, size: $i * $stride, tag: $tag, count: 2}
        - wait: expected
        - recv: {rank: 1, id: late, size: $i * $stride + 9, tag: $tag}
        - wait: [late, out]
