about: A blocking wait for nothing expires.
steps:
  - recv: {rank: 1, id: never, size: 8, tag: 3}
  - wait: {for: never, expect: pending, within: 200ms, block: true}
