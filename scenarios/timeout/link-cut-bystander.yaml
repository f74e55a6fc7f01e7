about: A link that is cut with sends in flight does not hold up a rank's traffic to another node.
rule: RM-4, fi_domain(3)
tags: [timeout, link, convention]
ranks: 3
steps:
  - recv: {rank: 1, id: in, size: 1MiB, tag: 1}
  - link: {between: [0, 1], state: down}
  - send: {rank: 0, to: 1, id: out, size: 1MiB, tag: 1}
  - stream: {rank: 0, to: 2, size: 4KiB, count: 200}
  - require: {that: $in.ok == 0, because: the message crossed the link that was cut}
  - link: {between: [0, 1], state: up}
  - wait: {for: [out, in], expect: [ok, error, pending], within: 5s}
