about: When one buffer's pages are replaced, the regions of other buffers stay usable.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache, rma]
steps:
  - alloc: {rank: 0, id: exposed, size: 64KiB}
  - register: {id: region, buffer: exposed}
  - alloc: {rank: 0, id: source, size: 256KiB}
  - repeat:
      times: 2
      steps:
        - recv: {rank: 1, id: in, size: 256KiB, tag: 1}
        - send: {rank: 0, to: 1, id: out, buffer: source, tag: 1}
        - wait: [in, out]
        - remap: {buffer: source, how: munmap}
  - read: {rank: 1, region: region, size: 64KiB}
