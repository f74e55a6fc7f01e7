about: Taking a waiting message does not disturb a large one that is half-way into its receive.
rule: MSG-1, fi_tagged(3)
tags: [rendezvous]
steps:
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - recv: {rank: 1, id: large, size: 1MiB, tag: 2}
  - sleep: 20ms
  - pause: 1
  - send: {rank: 0, to: 1, size: 1MiB, tag: 2}
  - pause: 0
  - resume: 1
  - sleep: 20ms
  - recv: {rank: 1, size: 8, tag: 1}
  - resume: 0
  - wait: large
