about: Every power of two up to 8 MiB arrives whole, and so do its neighbours, in a larger buffer.
rule: MSG-1, fi_msg(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  first: [recv, send]
steps:
  - repeat:
      times: 72
      as: i
      steps:
        - recv: {rank: 1, id: in, size: (1 << $i / 3) + 100, tag: $tag}
          when: $first == recv
        - send: {rank: 0, to: 1, id: out, size: (1 << $i / 3) + $i % 3 - 1, tag: $tag}
        - sleep: 1ms
          when: $first == send
        - recv: {rank: 1, id: in, size: (1 << $i / 3) + 100, tag: $tag}
          when: $first == send
        - wait: [in, out]
