about: Messages go back and forth, and the latency is recorded.
rule: MSG-1, fi_tagged(3)
tags: [rendezvous, smoke]
steps:
  - pingpong: {between: [0, 1], id: latency, size: 8, iterations: 200}
  - stream: {rank: 0, to: 1, id: bandwidth, size: 1MiB, count: 32, window: 4}
