about: A send that asks for delivery does not complete while its receiver is frozen.
rule: COMP-1, fi_cq(3)
tags: [rendezvous]
needs: manual-progress
matrix:
  tag: [7, none]
  size: [8, 64KiB]
steps:
  - recv: {rank: 1, size: $size, tag: $tag}
  - freeze: 1
  - send: {rank: 0, to: 1, id: out, size: $size, tag: $tag, completion: delivery}
  - wait: {for: out, expect: pending, within: 50ms}
  - thaw: 1
  - wait: out
