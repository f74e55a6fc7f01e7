about: While sends to one peer are stuck or failing, traffic with another goes on.
rule: RM-4, fi_domain(3)
tags: [timeout, convention]
ranks: 3
matrix:
  peer: [paused, frozen, killed, closed]
  size: [8, 1MiB]
steps:
  - recv: {rank: 0, id: posted, size: $size, tag: 3}
  - {pause: 2, when: $peer == paused}
  - {freeze: 2, when: $peer == frozen}
  - {kill: 2, when: $peer == killed}
  - {close: 2, when: $peer == closed}
  - send: {rank: 0, to: 2, id: stuck, size: $size, tag: 1, count: 8}
  - wait: {for: stuck, expect: [ok, error, pending], within: 30ms}
  - recv: {rank: 1, id: in, size: $size, tag: 2, count: 4}
  - send: {rank: 0, to: 1, id: out, size: $size, tag: 2, count: 4}
  - send: {rank: 1, to: 0, id: back, size: $size, tag: 3}
  - wait: [in, out, back, posted]
