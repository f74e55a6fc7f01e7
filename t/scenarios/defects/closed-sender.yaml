about: A receive matches a rendezvous whose sender has closed.
steps:
  - send: {rank: 0, to: 1, size: 1MiB, tag: 3}
  - send: {rank: 1, to: 0, id: back, size: 1MiB, tag: 4}
  - sleep: 200ms
  - close: 0
  - sleep: 200ms
  - recv: {rank: 1, id: late, size: 1MiB, tag: 3}
  - wait: {for: [late, back], expect: [ok, error, pending], within: 500ms}
