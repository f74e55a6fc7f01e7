name: sizes
matrix: {size: [0, 1, $inject_size + 1, 1MiB], tag: [none, 7]}
steps:
  - recv: {rank: 1, id: incoming, size: $size, tag: $tag}
  - send: {rank: 0, to: 1, id: outgoing, size: $size, tag: $tag}
  - wait: {for: incoming, len: $size, message: outgoing}
---
name: unexpected-into-a-longer-buffer
steps:
  - send: {rank: 0, to: 1, id: outgoing, size: 33, tag: 1}
  - wait: outgoing
  - recv: {rank: 1, id: incoming, size: 4KiB, tag: 1}
  - wait: {for: incoming, len: 33, olen: 0}
---
name: count
steps:
  - recv: {rank: 1, id: incoming, size: 64, tag: 1, count: 50}
  - send: {rank: 0, to: 1, id: outgoing, size: 64, tag: 1, count: 50}
  - send: {rank: 0, to: 1, id: nothing, size: 64, tag: 1, count: 0}
  - wait: [incoming, outgoing, nothing]
  - check: $incoming.ok == 50 and $outgoing.failed == 0 and $nothing.ok == 0
---
name: pieces
steps:
  - recv: {rank: 1, size: 1001, tag: 1, iov: 2, descending: true}
  - send: {rank: 0, to: 1, size: 1001, tag: 1, iov: "min(3, $iov_limit)"}
---
name: data-and-inject
steps:
  - recv: {rank: 1, size: 16, tag: 1, count: 2}
  - send: {rank: 0, to: 1, size: 16, tag: 1, data: 0xfeed}
  - send: {rank: 0, to: 1, size: 16, tag: 1, inject: true}
---
name: completion
matrix: {level: [inject, transmit, delivery]}
steps:
  - recv: {rank: 1, size: 64, tag: 1}
  - send: {rank: 0, to: 1, size: 64, tag: 1, completion: $level}
---
name: ignore
steps:
  - recv: {rank: 1, id: exact, size: 32, tag: 0x20}
  - recv: {rank: 1, id: masked, size: 32, tag: 0x10, ignore: 0xf}
  - send: {rank: 0, to: 1, id: first, size: 32, tag: 0x1a}
  - send: {rank: 0, to: 1, id: second, size: 32, tag: 0x20}
  - wait: {for: masked, message: first}
  - wait: {for: exact, message: second}
---
name: every-tag-bit
steps:
  - recv: {rank: 1, size: 32, tag: $tag_mask}
  - send: {rank: 0, to: 1, size: 32, tag: $tag_mask}
---
name: from
ranks: 3
steps:
  - recv: {rank: 2, id: picky, size: 32, tag: 1, from: 1}
  - recv: {rank: 2, id: other, size: 32, tag: 1}
  - send: {rank: 0, to: 2, id: first, size: 32, tag: 1}
  - wait: {for: other, message: first}
  - send: {rank: 1, to: 2, id: second, size: 32, tag: 1}
  - wait: {for: picky, message: second}
---
name: cancel
steps:
  - recv: {rank: 1, id: first, size: 64, tag: 7}
  - cancel: first
  - wait: {for: first, expect: FI_ECANCELED}
  - wait: {for: first, expect: error}
  - check: $first.failed == 1
  - cancel: {rank: 1, unknown: true}
  - recv: {rank: 1, size: 64, tag: 7}
  - send: {rank: 0, to: 1, size: 64, tag: 7}
---
name: pending
steps:
  - recv: {rank: 1, id: never, size: 8, tag: 1}
  - wait: {id: waiting, for: never, expect: pending, within: 20ms}
  - check: $never.pending == 1 and $never.unposted == 0 and $waiting.ms >= 20
