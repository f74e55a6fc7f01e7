about: A message that meets a short cut in its link arrives whole, or fails, once that is mended.
rule: RM-4, fi_domain(3)
tags: [timeout, link, convention]
matrix:
  size: [8, 4MiB]
steps:
  - recv: {rank: 1, id: in, size: $size, tag: 1}
  - link: {between: [0, 1], state: down}
  - send: {rank: 0, to: 1, id: out, size: $size, tag: 1}
  - wait: {for: in, expect: [pending, error, ok], within: 200ms}
  - require: {that: $in.ok == 0, because: the message crossed the link that was cut}
  - link: {between: [0, 1], state: up}
  - wait: {for: out, expect: [ok, error], within: 20s}
  - {wait: {for: in, expect: [ok, error], within: 20s}, when: $out.ok == 1}
