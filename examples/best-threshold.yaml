# Where should rendezvous start?
#   fabdiag run -p tcp --repeat 3 --html threshold.html examples/best-threshold.yaml
# The table has a column for each threshold, and needs three sizes or more. A column uses rendezvous
# from its `from` on. The best threshold is the smallest size at which such columns beat the others.
about: Bandwidth by size, under several rendezvous thresholds.
matrix:
  from: [16KiB + 1, 64KiB + 1, 256KiB + 1]
  size: [16KiB, 32KiB, 64KiB, 128KiB, 256KiB, 512KiB]
tune: {rendezvous-threshold: $from}
steps:
  - stream: {rank: 0, to: 1, size: $size, count: 32}
  - stream: {rank: 0, to: 1, id: rate, size: $size, duration: 100ms, verify: false}
