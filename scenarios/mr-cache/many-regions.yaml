about: Each of hundreds of regions that are open at once is reached by its own key.
rule: MR-3, fi_mr(3)
tags: [mr-cache, rma]
steps:
  - alloc: {rank: 1, id: memory, size: 301 * $page_size}
  - register: {id: oldest, buffer: memory, at: 300 * $page_size}
  - repeat:
      times: 300
      as: i
      steps:
        - register: {id: region, buffer: memory, at: $i * $page_size, size: $page_size}
        - write: {rank: 0, id: put, region: region, size: 64}
        - wait: put
  - write: {rank: 0, region: oldest, size: 64}
