about: Measures a direct transfer beside one that is staged through host memory.
rule: MR-6, fi_mr(3)
tags: [device]
matrix:
  size: [4KiB, 1MiB]
steps:
  # Checking copies every byte to the host, so it would be what is measured.
  - stream: {rank: 0, to: 1, size: $size, count: 8, window: 4, kind: device}
  - stream: {rank: 0, to: 1, id: direct, size: $size, count: 200, window: 4, kind: device,
             verify: false}
  - stream: {rank: 0, to: 1, id: staged, size: $size, count: 200, bounce: 4, kind: device,
             verify: false}
