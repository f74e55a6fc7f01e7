about: Each usable bit of a tag tells messages apart, and can be ignored.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, matching]
matrix:
  first: [recv, send]
  size: [8, 140000]
steps:
  - repeat:
      times: 64
      as: bit
      steps:
        - when: $tag_mask >> $bit
          repeat:
            times: 1
            steps:
              - recv: {rank: 1, id: set, size: $size, tag: 1 << $bit}
                when: $first == recv
              - send: {rank: 0, to: 1, size: 8, tag: 0}
              - send: {rank: 0, to: 1, size: $size, tag: 1 << $bit, count: 2}
              - sleep: 500us
              - recv: {rank: 1, id: set, size: $size, tag: 1 << $bit}
                when: $first == send
              - recv: {rank: 1, id: either, size: $size, tag: 0, ignore: 1 << $bit, count: 2}
              - wait: [set, either]
