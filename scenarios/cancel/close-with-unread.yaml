about: An endpoint closes while a message waits that it has never progressed to see.
rule: CLOSE-1, fi_endpoint(3)
tags: [cancel]
steps:
  - pause: 1
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - sleep: 20ms
  - close: 1
