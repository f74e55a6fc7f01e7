about: A peek that finds nothing says so, and does not stay to match a later message.
rule: PEEK-1, fi_tagged(3)
tags: [rendezvous, peek]
steps:
  - send: {rank: 0, to: 1, size: 8, tag: 2}
  - sleep: 10ms
  - peek: {rank: 1, id: miss, tag: 1, within: 0s}
  - peek: {rank: 1, id: claim-miss, tag: 1, then: claim, within: 0s}
  - peek: {rank: 1, id: discard-miss, tag: 1, then: discard, within: 0s}
  - wait: {for: [miss, claim-miss, discard-miss], expect: FI_ENOMSG}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - recv: {rank: 1, size: 8, tag: 1}
  - recv: {rank: 1, size: 8, tag: 2}
