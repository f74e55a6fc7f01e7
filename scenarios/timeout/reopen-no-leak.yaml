about: Opening and closing an endpoint over and over leaks no descriptor, thread, mapping or memory.
rule: CLOSE-1, fi_endpoint(3)
tags: [timeout]
steps:
  - repeat:
      times: 2
      as: round
      steps:
        - sample: {rank: 1, id: before}
        - repeat:
            times: 2 + 6 * $round
            steps:
              - recv: {rank: 1, size: 8, tag: 2}
              - reopen: 1
              - recv: {rank: 1, id: in, size: 200000, tag: 1}
              - send: {rank: 0, to: 1, id: out, size: 200000, tag: 1}
              - wait: [in, out]
        - sample: {rank: 1, id: after}
        - when: $round == 1
          check: >-
            $after.files - $before.files < 4 and $after.threads <= $before.threads and
            $after.mappings - $before.mappings < 8 and $after.heap - $before.heap < 1MiB
