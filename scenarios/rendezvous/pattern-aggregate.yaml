about: Ranks hand their data to aggregators in pieces, as collective I/O does, overlapped or not.
rule: ORDER-1, fi_endpoint(3)
tags: [rendezvous, pattern]
ranks: all
matrix:
  async: ["on", "off"]
steps:
  - pattern:
      shape: aggregate
      groups: max($ranks / 4, 1)
      size: 1MiB + 1
      chunk: 256KiB
      count: 2
      async: $async
