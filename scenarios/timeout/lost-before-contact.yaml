about: A first send to a peer that has gone neither crashes nor hangs; how it ends is recorded.
rule: RM-4, fi_domain(3)
tags: [timeout]
endpoint: {connect: lazy}
matrix:
  peer: [killed, closed]
  size: [8, 1MiB]
steps:
  - {kill: 1, when: $peer == killed}
  - {close: 1, when: $peer == closed}
  - send: {rank: 0, to: 1, id: out, size: $size, tag: 1}
  - wait: {for: out, expect: [ok, error, pending], within: 100ms}
