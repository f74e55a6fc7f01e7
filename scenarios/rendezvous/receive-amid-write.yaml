about: Taking a waiting message does not disturb a large write that is half-way into its region.
rule: MSG-1, fi_tagged(3)
tags: [rendezvous]
steps:
  - alloc: {rank: 1, id: target, size: 1MiB}
  - register: {id: window, buffer: target}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - sleep: 20ms
  - pause: 1
  - write: {rank: 0, id: large, region: window, size: 1MiB}
  - pause: 0
  - resume: 1
  - sleep: 20ms
  - recv: {rank: 1, size: 8, tag: 1}
  - resume: 0
  - wait: large
