about: A claimed message can go into a buffer that is larger than it.
rule: PEEK-2, fi_tagged(3)
tags: [rendezvous, peek]
steps:
  - send: {rank: 0, to: 1, size: 8, tag: 7}
  - peek: {rank: 1, id: found, tag: 7, then: claim}
  - recv: {rank: 1, size: 100, claim: found}
