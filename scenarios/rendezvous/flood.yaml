about: Thousands of unexpected messages are all kept or held back; the memory they cost is recorded.
rule: RM-2, fi_domain(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  size: [0, 1KiB]
steps:
  - sample: {rank: 1, id: before}
  - send: {rank: 0, to: 1, size: $size, tag: $tag, count: 3000}
  - sleep: 50ms
  - sample: {rank: 1, id: flooded}
  - repeat:
      times: 30
      steps:
        - recv: {rank: 1, id: in, size: $size, tag: $tag, count: 100}
        - wait: in
