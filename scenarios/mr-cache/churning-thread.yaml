about: The cache stays right, and deadlocks nowhere, while another thread maps and unmaps memory.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
tune: {mr-cache: $monitor}
endpoint: {churn: true}
matrix:
  monitor: [default, userfaultfd]
steps:
  - alloc: {rank: 0, id: memory, size: 256KiB}
  - repeat:
      times: 20
      steps:
        - recv: {rank: 1, id: in, size: 256KiB, tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: memory, tag: 1}
        - wait: [in, out]
        - remap: {buffer: memory, how: map-fixed}
