about: Of sends that wait for their receives, just the one that is received completes, and all succeed.
rule: BUF-1, fi_msg(3)
tags: [rendezvous, convention]
# Without this, tcp keeps every unexpected message, also beneath a provider that wraps it.
env: {FI_TCP_MAX_SAVED_SIZE: 65536}
matrix:
  source: [shared, own]
  first: [0, 1, 2]
steps:
  - alloc: {rank: 0, id: memory, size: 3MiB}
  - send: {rank: 0, to: 1, id: a, buffer: memory, size: 1MiB, tag: 0}
  - send: {rank: 0, to: 1, id: b, buffer: memory, at: ($source == own) * 1MiB, size: 1MiB, tag: 1}
  - send: {rank: 0, to: 1, id: c, buffer: memory, at: ($source == own) * 2MiB, size: 1MiB, tag: 2}
  - sleep: 50ms
  - require: {that: $a.pending + $b.pending + $c.pending == 3, because: sends do not wait here}
  - recv: {rank: 1, size: 1MiB, tag: $first}
  - {wait: a, when: $first == 0}
  - {wait: b, when: $first == 1}
  - {wait: c, when: $first == 2}
  - recv: {rank: 1, size: 1MiB, tag: ($first + 2) % 3}
  - recv: {rank: 1, size: 1MiB, tag: ($first + 1) % 3}
