about: A peek does not find a waiting message that a receive has just been posted for.
rule: PEEK-1, fi_tagged(3)
tags: [rendezvous]
steps:
  - repeat:
      times: 50
      steps:
        - send: {rank: 0, to: 1, size: 8, tag: 1}
        - peek: {rank: 1, tag: 1}
        - recv: {rank: 1, id: in, size: 8, tag: 1}
        - peek: {rank: 1, id: late, tag: 1, within: 0s}
        - wait: {for: late, expect: FI_ENOMSG}
        - wait: in
