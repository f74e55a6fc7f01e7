about: A receive ends although it is shorter than the first piece of a gathered message.
rule: TRUNC-2, fi_domain(3)
tags: [rendezvous, truncate]
steps:
  - recv: {rank: 1, id: short, size: 8, tag: 1}
  - send: {rank: 0, to: 1, id: long, size: 256KiB, iov: 2, tag: 1}
  - wait: {for: short, expect: [ok, error], within: 1s}
  - wait: {for: long, expect: [ok, error, pending], within: 50ms}
