about: A message just past shm's inject size is truncated.
steps:
  - recv: {rank: 1, id: short, size: 2KiB, tag: 3}
  - send: {rank: 0, to: 1, id: long, size: 4KiB + 1, tag: 3}
  - wait: {for: short, expect: FI_ETRUNC}
  - wait: {for: long, expect: [ok, error]}
