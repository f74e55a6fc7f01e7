about: Sends that wait for their receives pin no more than their own buffers.
rule: CACHE-1, fi_mr(3)
tags: [mr-cache]
needs: mr-cache
steps:
  - sample: {rank: 0, id: before}
  - send: {rank: 0, to: 1, id: out, size: 512KiB, tag: 1, count: 16}
  - sample: {rank: 0, id: queued}
  - recv: {rank: 1, size: 512KiB, tag: 1, count: 16}
  - wait: out
  - check: $queued.pinned - $before.pinned <= 16 * (512KiB + 2 * $page_size)
