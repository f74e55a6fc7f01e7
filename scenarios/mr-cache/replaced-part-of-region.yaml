about: Replacing one page of a cached region, at its start, middle or end, is noticed.
rule: MR-4, fi_mr(3)
tags: [mr-cache, rma]
needs: mr-cache
matrix:
  page: [0, 7, 15]
steps:
  - alloc: {rank: 1, id: memory, size: 16 * $page_size}
  - repeat:
      times: 2
      steps:
        - register: {id: region, buffer: memory}
        - read: {rank: 0, id: get, region: region, size: 16 * $page_size}
        - wait: get
        - write: {rank: 0, id: put, region: region, size: 16 * $page_size}
        - wait: put
        - deregister: region
        - remap: {buffer: memory, how: munmap, at: $page * $page_size, size: $page_size}
