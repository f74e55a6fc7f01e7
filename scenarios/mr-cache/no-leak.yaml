about: Registering and closing fresh memory over and over leaks no pins, descriptors or memory.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
ranks: 1
steps:
  - sample: {rank: 0, id: before}
  - repeat:
      times: 200
      steps:
        - alloc: {rank: 0, id: memory, size: 128KiB}
        - register: {id: region, buffer: memory}
        - deregister: region
        - free: memory
  - sample: {rank: 0, id: after}
  - check: $after.pinned - $before.pinned < 2MiB and $after.files - $before.files < 4
  - check: $after.mappings - $before.mappings < 16 and $after.rss - $before.rss < 8MiB
  - check: $after.heap - $before.heap < 1MiB
