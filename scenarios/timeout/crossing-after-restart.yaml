about: A restarted rank and its peer may both make first contact at once, and neither send suffers.
rule: RM-4, fi_av(3)
tags: [timeout]
endpoint: {connect: lazy}
steps:
  - recv: {rank: 0, id: first, size: 8}
  - send: {rank: 1, to: 0, id: greeting, size: 8}
  - wait: [first, greeting]
  - restart: 0
  - sleep: 20ms
  - freeze: 1
  - send: {rank: 0, to: 1, size: 64}
  - thaw: 1
  - send: {rank: 1, to: 0, size: 8, completion: delivery}
  - recv: {rank: 0, size: 8}
  - recv: {rank: 1, size: 64}
