# Something to watch:  fabdiag run --tui -p tcp examples/soak.yaml
# Select a rank and press p, f or k to pause, freeze or kill it, and the same key to bring it back.
# Its peers stall and resend while the others go on. For a longer run, add -D length=1h.
about: Streams of several sizes around a ring deliver everything, whatever befalls their ranks.
ranks: 4
matrix:
  length: [60s]
timeout: $length + 60s
steps:
  - parallel:
      - [stream: {rank: 0, to: 1, id: tiny, size: 64, duration: $length, recover: 2s}]
      - [stream: {rank: 1, to: 2, id: small, size: 4KiB, duration: $length, recover: 2s}]
      - [stream: {rank: 2, to: 3, id: medium, size: 8KiB, duration: $length, recover: 2s}]
      - [stream: {rank: 3, to: 0, id: large, size: 15KiB, duration: $length, recover: 2s}]
