about: A receive for the message of a sender that has gone gets the right bytes, an error or nothing.
rule: CLOSE-1, fi_endpoint(3)
tags: [timeout]
matrix:
  peer: [killed, closed]
  size: [8, 1MiB]
steps:
  - send: {rank: 0, to: 1, size: $size, tag: 1}
  - send: {rank: 1, to: 0, id: back, size: $size, tag: 2}
  - sleep: 50ms
  - {kill: 0, when: $peer == killed}
  - {close: 0, when: $peer == closed}
  - sleep: 50ms
  - recv: {rank: 1, id: late, size: $size, tag: 1}
  - wait: {for: [late, back], expect: [ok, error, pending], within: 100ms}
