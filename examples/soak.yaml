# Something to watch:
#   fabdiag run --tui -p tcp examples/soak.yaml
# Select rank 2, 3 or 4 and press p, f or k to pause, freeze or kill
# it, and the same key to bring it back. Its senders stall and resend
# while their other streams go on. A sender that is killed takes its
# messages with it, which fails the case. -D length=1h runs longer.
about: Streams deliver everything, whatever befalls their receivers.
ranks: 5
matrix:
  length: [60s]
timeout: $length + 60s
steps:
  - parallel:
      - - stream: {rank: 0, to: 2, size: 64, duration: $length, recover: 2s}
      - - stream: {rank: 0, to: 3, size: 4KiB, duration: $length, recover: 2s}
      - - stream: {rank: 1, to: 3, size: 8KiB, duration: $length, recover: 2s}
      - - stream: {rank: 1, to: 4, size: 15KiB, duration: $length, recover: 2s}
