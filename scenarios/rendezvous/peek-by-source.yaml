about: A peek at one source does not see another's message.
rule: DIRECT-1, fi_getinfo(3)
tags: [rendezvous, peek]
ranks: 3
steps:
  - send: {rank: 1, to: 0, id: wrong, size: 8, tag: 7}
  - peek: {rank: 0, from: 1, tag: 7}
  - peek: {rank: 0, id: miss, from: 2, tag: 7, within: 0s}
  - wait: {for: miss, expect: FI_ENOMSG}
  - send: {rank: 2, to: 0, id: right, size: 16, tag: 7}
  - peek: {rank: 0, id: found, from: 2, tag: 7}
  - wait: {for: found, message: right}
  - recv: {rank: 0, size: 16, tag: 7, count: 2}
