about: Once a provider has warmed up, more of the same traffic costs it no more memory.
rule: RM-2, fi_domain(3)
tags: [rendezvous, convention]
matrix:
  size: [2KiB, 160KiB]
steps:
  - repeat:
      times: 3
      as: round
      steps:
        - sample: {rank: 0, id: sender}
        - sample: {rank: 1, id: receiver}
        - repeat:
            times: 60
            steps:
              - send: {rank: 0, to: 1, id: out, size: $size, tag: 1, count: 8}
              - recv: {rank: 1, id: in, size: $size, tag: 1, count: 8}
              - wait: [out, in]
        - sample: {rank: 0, id: sender-after}
        - sample: {rank: 1, id: receiver-after}
        - when: $round == 2
          check: >-
            $sender-after.files <= $sender.files and $receiver-after.files <= $receiver.files and
            $sender-after.heap - $sender.heap < 512KiB and $receiver-after.heap - $receiver.heap < 512KiB and
            $sender-after.mappings - $sender.mappings < 16 and $receiver-after.mappings - $receiver.mappings < 16
