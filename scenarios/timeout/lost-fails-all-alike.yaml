about: A provider that fails one of the like sends outstanding to a dead peer fails all of them.
rule: RM-4, fi_domain(3)
tags: [timeout, convention]
steps:
  - pause: 1
  - send: {rank: 0, to: 1, id: out, size: 12MiB, tag: 1, count: 4}
  - kill: 1
  - wait: {for: out, expect: [ok, error, pending], within: 500ms}
  - require:
      that: $out.failed
      because: the provider reports no error for a dead peer
      flaky: true
  - wait: {for: out, expect: [ok, error, pending], within: 2s}
  - check: $out.pending <= $out.unposted
