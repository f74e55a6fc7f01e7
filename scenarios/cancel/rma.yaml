about: A cancelled read or write ends once, and the region stays usable.
rule: CANCEL-4, fi_endpoint(3)
tags: [cancel, rma]
steps:
  - alloc: {rank: 1, id: target, size: 3MiB}
  - register: {id: region, buffer: target}
  - pause: 1
  - write: {rank: 0, id: put, region: region, size: 1MiB}
  - read: {rank: 0, id: get, region: region, offset: 1MiB, size: 1MiB}
  - cancel: [put, get]
  - resume: 1
  - wait: {for: [put, get], expect: [ok, FI_ECANCELED, withdrawn]}
  - write: {rank: 0, id: again, region: region, offset: 2MiB, size: 1MiB}
  - wait: again
