about: A peer can write to and read from a region of device memory.
rule: MR-6, fi_mr(3)
tags: [device, rma]
steps:
  - alloc: {rank: 0, id: local, size: 1MiB, kind: device}
  - alloc: {rank: 1, id: remote, size: 1MiB, kind: device}
  - register: {id: region, buffer: remote}
  - write: {rank: 0, id: put, region: region, buffer: local}
  - wait: put
  - read: {rank: 0, region: region, buffer: local}
