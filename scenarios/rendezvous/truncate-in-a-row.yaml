about: Completions before, between and after two truncations all come out of the queue.
rule: CQ-1, fi_cq(3)
tags: [rendezvous, truncate, convention]
steps:
  - send: {rank: 0, to: 1, id: sends, size: 40, tag: 1, count: 6}
  - sleep: 20ms
  - recv: {rank: 1, id: before, size: 40, tag: 1}
  - recv: {rank: 1, id: short, size: 39, tag: 1, count: 2}
  - recv: {rank: 1, id: between, size: 40, tag: 1}
  - recv: {rank: 1, id: empty, size: 0, tag: 1}
  - recv: {rank: 1, id: after, size: 40, tag: 1}
  - wait: {for: [short, empty, sends], expect: [ok, error]}
  - wait: [before, between, after]
