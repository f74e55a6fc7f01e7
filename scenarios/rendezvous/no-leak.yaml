about: Once a provider has warmed up, more of the same traffic costs it no more memory.
rule: RM-2, fi_domain(3)
tags: [rendezvous, convention]
matrix:
  rank: [0, 1]
  size: [2KiB, 140000]
steps:
  - repeat:
      times: 2
      as: round
      steps:
        - sample: {rank: $rank, id: before}
        - repeat:
            times: 40
            steps:
              - send: {rank: 0, to: 1, id: out, size: $size, tag: 1, count: 28}
              - sleep: 1ms
              - recv: {rank: 1, id: in, size: $size, tag: 1, count: 28}
              - wait: [out, in]
        - sample: {rank: $rank, id: after}
        - {check: $after.files <= $before.files, when: $round == 1}
        - {check: $after.heap - $before.heap < 512KiB, when: $round == 1}
        - {check: $after.mappings - $before.mappings < 16, when: $round == 1}
