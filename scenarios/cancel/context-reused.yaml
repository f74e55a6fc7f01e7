about: A cancel, in time or too late, leaves no mark on the next operation that has its context.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
endpoint: {reuse-contexts: true, connect: lazy}
matrix:
  tag: [7, none]
steps:
  - repeat:
      times: 8
      steps:
        - recv: {rank: 1, id: late, size: 8, tag: $tag}
        - send: {rank: 0, to: 1, id: out, size: 8, tag: $tag}
        - wait: [late, out]
        - cancel: [late, out]
        - recv: {rank: 1, id: next, size: 8, tag: $tag}
        - send: {rank: 0, to: 1, id: again, size: 8, tag: $tag}
        - wait: [next, again]
        - recv: {rank: 1, id: timely, size: 8, tag: $tag}
        - cancel: timely
        - wait: {for: timely, expect: FI_ECANCELED}
