about: Half the round trip of a message, by size.
rule: TAG-1, fi_tagged(3)
tags: [perf]
matrix:
  size: [0, 8, 64, 512, 4KiB, 8KiB, 16KiB, 32KiB, 64KiB, 256KiB, 1MiB, 4MiB]
steps:
  - pingpong:
      between: [0, 1]
      id: latency
      size: $size
      iterations: min(20000, 512MiB / ($size + 1))
      verify: false
