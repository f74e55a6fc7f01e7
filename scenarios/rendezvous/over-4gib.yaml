about: A message whose length needs more than 32 bits arrives whole.
rule: MSG-1, fi_endpoint(3)
tags: [rendezvous, slow]
timeout: 10min
steps:
  - recv: {rank: 1, size: 4GiB + 4097, tag: 1}
  - send: {rank: 0, to: 1, size: 4GiB + 4097, tag: 1}
