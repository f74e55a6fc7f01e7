about: Short of lockable memory, a large transfer still gets through by bounce buffers.
rule: MR-4, fi_mr(3)
tags: [mr-cache]
limits: {memlock: 128MiB}
matrix:
  via: [send, write]
steps:
  - alloc: {rank: 0, id: memory, size: 129MiB}
  - register: {id: large, buffer: memory, expect: [ok, error]}
  - require: {that: not $large.ok, because: the provider locks no memory}
  - stream: {rank: 0, to: 1, size: 129MiB, count: 1, chunk: 256KiB, bounce: 4, via: $via}
