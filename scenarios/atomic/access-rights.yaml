about: An atomic on a region that peers may only read fails, and changes nothing.
rule: RMA-1, fi_domain(3)
tags: [atomic]
matrix:
  form: [plain, fetch]
steps:
  - alloc: {rank: 0, id: memory, size: 8}
  - register: {id: cells, buffer: memory, access: remote-read}
  - atomic: {rank: 1, id: denied, region: cells, op: sum, type: uint64, fetch: $form == fetch,
             completion: delivery}
  - wait: {for: denied, expect: error, within: 1s}
