about: Both ranks use up the provider's own buffers before either receives, and all still arrives.
rule: RM-1, fi_domain(3)
tags: [rendezvous]
matrix:
  size: [8, $inject_size, $inject_size + 1]
steps:
  - parallel:
      - [send: {rank: 0, to: 1, size: $size, tag: 1, count: "min($tx_size / 50 + 1, 42) * 100"}]
      - [send: {rank: 1, to: 0, size: $size, tag: 1, count: "min($tx_size / 50 + 1, 42) * 100"}]
  - repeat:
      times: min($tx_size / 50 + 1, 42)
      steps:
        - recv: {rank: 0, id: here, size: $size, tag: 1, count: 100}
        - recv: {rank: 1, id: there, size: $size, tag: 1, count: 100}
        - wait: [here, there]
