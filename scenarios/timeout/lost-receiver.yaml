about: Sends whose receiver goes, and those after them, neither crash nor hang, and end at most once.
rule: RM-4, fi_domain(3)
tags: [timeout]
matrix:
  peer: [killed, closed]
  size: [8, $inject_size + 1, 8MiB]
steps:
  - send: {rank: 0, to: 1, id: before, size: $size, tag: 1, count: 3}
  - sleep: 10ms
  - {kill: 1, when: $peer == killed}
  - {close: 1, when: $peer == closed}
  - send: {rank: 0, to: 1, id: after, size: $size, tag: 1, count: 3}
  - wait: {for: [before, after], expect: [ok, error, pending], within: 100ms}
