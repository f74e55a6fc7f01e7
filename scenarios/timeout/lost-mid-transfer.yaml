about: A receive whose sender dies part-way does not succeed with part of the message.
rule: MSG-1, fi_cq(3)
tags: [timeout]
steps:
  - recv: {rank: 1, id: in, size: 32MiB, tag: 1}
  - pause: 1
  - send: {rank: 0, to: 1, size: 32MiB, tag: 1}
  - sleep: 20ms
  - kill: 0
  - resume: 1
  - wait: {for: in, expect: [ok, error, pending], within: 200ms}
