about: After new pages replace a buffer, a write from it and a read into it use the new ones.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache, rma]
needs: mr-cache
matrix:
  how: [munmap, madvise]
steps:
  - alloc: {rank: 1, id: target, size: 256KiB}
  - register: {id: region, buffer: target}
  - alloc: {rank: 0, id: memory, size: 256KiB}
  - repeat:
      times: 2
      steps:
        - write: {rank: 0, id: put, region: region, buffer: memory}
        - wait: put
        - remap: {buffer: memory, how: $how}
        - read: {rank: 0, id: get, region: region, buffer: memory}
        - wait: get
        - remap: {buffer: memory, how: $how}
