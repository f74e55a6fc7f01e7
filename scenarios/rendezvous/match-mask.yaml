about: Ignored bits match anything and the others must be equal, expected or not.
rule: TAG-1, fi_tagged(3)
tags: [rendezvous, matching]
steps:
  - recv: {rank: 1, id: posted, size: 8, tag: 0x1a0, ignore: 0x0f0}
  - send: {rank: 0, to: 1, id: low, size: 8, tag: 0x151}
  - send: {rank: 0, to: 1, id: high, size: 8, tag: 0x250}
  - send: {rank: 0, to: 1, id: fits, size: 8, tag: 0x150}
  - wait: {for: posted, message: fits}
  - recv: {rank: 1, id: late, size: 8, tag: 0x20f, ignore: 0x0ff}
  - wait: {for: late, message: high}
  - recv: {rank: 1, id: any, size: 8, tag: 0, ignore: $tag_mask}
  - wait: {for: any, message: low}
