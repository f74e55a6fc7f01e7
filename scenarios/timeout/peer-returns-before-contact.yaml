about: The address of a peer that was never talked to can be removed and inserted again.
rule: RM-4, fi_av(3)
tags: [timeout]
endpoint: {connect: lazy}
steps:
  - reopen: {rank: 1, address: reinsert}
  - recv: {rank: 1, size: 8, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
