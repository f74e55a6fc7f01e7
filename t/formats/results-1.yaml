# What results-1.json holds the results of, on shm.
name: measured
steps:
  - pingpong: {between: [0, 1], id: lat, size: 8, iterations: 10}
  - stream: {rank: 0, to: 1, id: flow, size: 1KiB, count: 10}
---
name: observed
matrix: {size: [8]}
steps:
  - recv: {rank: 1, id: first, size: $size, tag: 1}
  - cancel: first
  - wait: {for: first, expect: [ok, FI_ECANCELED]}
---
name: failed
steps:
  - recv: {rank: 1, id: first, size: 8, tag: 1}
  - cancel: first
  - wait: first
---
name: skipped
providers: [gni]
steps:
  - sleep: 1ms
