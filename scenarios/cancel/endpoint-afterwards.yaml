about: After a cancel, the endpoint carries traffic of every kind as before.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  cqs: [shared, separate]
endpoint: {cqs: $cqs}
steps:
  - recv: {rank: 1, id: doomed, size: 1MiB, tag: 1}
  - cancel: doomed
  - wait: {for: doomed, expect: FI_ECANCELED}
  - pingpong: {between: [1, 0], size: 8, iterations: 50}
  - stream: {rank: 0, to: 1, size: 200000, count: 20}
  - stream: {rank: 1, to: 0, size: 200000, count: 20, via: write}
