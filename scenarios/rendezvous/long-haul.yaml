about: Nothing goes wrong when 16-bit sequence numbers and every ring have wrapped around.
rule: ORDER-1, fi_endpoint(3)
tags: [rendezvous]
steps:
  - stream: {rank: 0, to: 1, size: 40, count: 70000, window: 64}
