about: A masked or directed peek claims or discards just the earliest message that it allows.
rule: PEEK-3, fi_tagged(3)
tags: [rendezvous, peek]
matrix:
  then: [claim, discard]
  directed: [false, true]
steps:
  - send: {rank: 0, to: 1, size: 8, tag: 0x21}
  - send: {rank: 0, to: 1, size: 8, tag: 0x12}
  - send: {rank: 0, to: 1, id: last, size: 8, tag: 0x13}
  - peek: {rank: 1, tag: 0x13}
  - {peek: {rank: 1, id: found, tag: 0x10, ignore: 0xf, then: $then}, when: not $directed}
  - {peek: {rank: 1, id: found, tag: 0x10, ignore: 0xf, then: $then, from: 0}, when: $directed}
  - recv: {rank: 1, id: next, size: 8, tag: 0x10, ignore: 0xf}
  - wait: {for: next, message: last}
  - {recv: {rank: 1, size: 8, claim: found}, when: $then == claim}
  - recv: {rank: 1, size: 8, tag: 0x21}
