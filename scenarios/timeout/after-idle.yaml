about: The first messages after seconds of silence arrive, in both directions.
rule: MSG-1, fi_endpoint(3)
tags: [timeout]
steps:
  - recv: {rank: 1, size: 8, tag: 1}
  - sleep: 5500ms
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - recv: {rank: 0, size: 1MiB, tag: 2}
  - send: {rank: 1, to: 0, size: 1MiB, tag: 2}
