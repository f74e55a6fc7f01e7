about: Device memory can be staged through the host's on any provider, and this is how fast.
rule: BUF-1, fi_msg(3)
tags: [device]
steps:
  - stream: {rank: 0, to: 1, id: staged, size: 1MiB, count: 64, kind: device, bounce: 4}
