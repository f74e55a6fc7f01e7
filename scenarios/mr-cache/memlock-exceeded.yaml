about: A registration beyond the memlock limit fails cleanly, and smaller ones still work.
rule: MR-4, fi_mr(3)
tags: [mr-cache]
ranks: 1
limits: {memlock: 8MiB}
endpoint: {expect: [ok, FI_ENOMEM]}
steps:
  - alloc: {rank: 0, id: memory, size: 16MiB}
  - register: {id: large, buffer: memory, expect: [ok, FI_ENOMEM, FI_EPERM, FI_EAGAIN]}
  - require: {that: not $large.ok, because: the provider locks no memory}
  - register: {id: small, buffer: memory, size: 64KiB}
