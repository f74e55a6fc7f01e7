about: Short of file descriptors, an endpoint opens or fails with an error, and nothing crashes.
rule: RM-1, fi_endpoint(3)
tags: [timeout]
ranks: 1
matrix:
  files: [5, 12]
limits: {files: $files}
endpoint: {expect: [ok, error]}
steps:
  - recv: {rank: 0, id: idle, size: 8}
  - wait: {for: idle, expect: pending, within: 10ms}
