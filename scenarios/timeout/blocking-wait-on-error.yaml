about: A blocking wait returns for an error entry, as it does for a success.
rule: WAIT-1, fi_cq(3)
tags: [timeout]
steps:
  - recv: {rank: 1, id: short, size: 8, tag: 1}
  - parallel:
      - [wait: {for: short, block: true, within: 2s, expect: [ok, error]}]
      - [sleep: 20ms, send: {rank: 0, to: 1, id: long, size: 16, tag: 1}]
  - wait: {for: long, expect: [ok, error, pending], within: 50ms}
