about: Messages match in the order sent, though small ones take a faster path than large ones.
rule: ORDER-1, fi_endpoint(3)
tags: [rendezvous]
matrix:
  tag: [7, none]
  first: [recv, send]
steps:
  - recv: {rank: 1, size: 512KiB, tag: $tag, count: 16}
    when: $first == recv
  - repeat:
      times: 4
      steps:
        - send: {rank: 0, to: 1, size: 512KiB, tag: $tag}
        - send: {rank: 0, to: 1, size: 8, tag: $tag}
        - send: {rank: 0, to: 1, size: 20000, tag: $tag}
        - send: {rank: 0, to: 1, size: "min($inject_size, 24)", tag: $tag, inject: true}
  - sleep: 20ms
  - recv: {rank: 1, size: 512KiB, tag: $tag, count: 16}
    when: $first == send
