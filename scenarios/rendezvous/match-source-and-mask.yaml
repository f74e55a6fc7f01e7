about: A source and a mask together allow only what both do, for receives and for peeks.
rule: DIRECT-1, fi_getinfo(3)
tags: [rendezvous, matching]
ranks: 3
matrix:
  by: [posted, late, peek]
  ignore: [0xf, $tag_mask]
steps:
  - {recv: {rank: 0, id: in, from: 2, size: 8, tag: 0x75, ignore: $ignore}, when: $by == posted}
  - send: {rank: 1, to: 0, size: 8, tag: 0x75}
  - sleep: 10ms
  - send: {rank: 2, to: 0, id: right, size: 8, tag: 0x75}
  - sleep: 10ms
  - {peek: {rank: 0, id: seen, from: 2, tag: 0x75, ignore: $ignore, then: claim}, when: $by == peek}
  - {recv: {rank: 0, id: in, size: 8, claim: seen}, when: $by == peek}
  - {recv: {rank: 0, id: in, from: 2, size: 8, tag: 0x75, ignore: $ignore}, when: $by == late}
  - wait: {for: in, message: right}
  - recv: {rank: 0, from: 1, size: 8, tag: 0x75, ignore: $ignore}
