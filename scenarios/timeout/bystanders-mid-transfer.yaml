about: Traffic with other peers goes on after one has died with sends on their way to it.
rule: RM-4, fi_domain(3)
tags: [timeout, convention]
ranks: 3
steps:
  - recv: {rank: 0, id: posted, size: 8, tag: 3}
  - pause: 2
  - send: {rank: 0, to: 2, id: stuck, size: 12MiB, tag: 1, count: 4}
  - kill: 2
  - wait: {for: stuck, expect: [ok, error, pending], within: 200ms}
  - send: {rank: 1, to: 0, size: 8, tag: 3}
  - recv: {rank: 1, id: in, size: 8, tag: 2}
  - send: {rank: 0, to: 1, id: out, size: 8, tag: 2}
  - wait: [posted, in, out]
