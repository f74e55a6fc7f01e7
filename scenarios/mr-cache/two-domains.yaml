about: When two domains in a process have cached a buffer, both notice its new pages.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
tune: {mr-cache: $monitor}
ranks: 3
endpoint: {per-process: 2, domains: separate}
matrix:
  monitor: [default, userfaultfd]
steps:
  - alloc: {rank: 0, id: memory, size: 256KiB}
  - recv: {rank: 2, size: 256KiB, tag: 1, count: 4}
  - repeat:
      times: 2
      steps:
        - send: {rank: 0, to: 2, id: one, buffer: memory, tag: 1}
        - wait: one
        - send: {rank: 1, to: 2, id: other, buffer: memory, tag: 1}
        - wait: other
        - remap: {buffer: memory, how: munmap}
