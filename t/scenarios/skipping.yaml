name: providers
about: the scenario is not for shm
providers: [verbs, gni]
steps:
  - check: 1 == 2
---
name: require
about: it takes three
steps:
  - require: {that: $ranks > 2, because: it takes three}
  - check: 1 == 2
---
name: tune
about: shm has no setting for
matrix: {count: [1]}
tune:
  mr-cache-entries: $count
  mr-cache-bytes: 1MiB
  lazy-deregistration: off
  retransmits: 0
  inject-errors: 1
steps:
  - check: 1 == 2
---
name: needs-a-cache
about: nothing went wrong, but
needs: mr-cache
steps:
  - sleep: 1ms
---
name: too-many-pieces
about: iov_limit
steps:
  - send: {rank: 0, to: 1, size: 1KiB, iov: $iov_limit + 1}
---
name: too-long-to-inject
about: inject_size
steps:
  - send: {rank: 0, to: 1, size: $inject_size + 1, inject: true}
---
name: race-that-goes-one-way
about: raced
steps:
  - repeat:
      times: 3
      steps:
        - recv: {rank: 1, id: raced, size: 8, tag: 1}
        - cancel: raced
        - wait: {for: raced, expect: [ok, FI_ECANCELED], vary: true}
---
name: tune-the-cache
about: "shm has no setting for mr-cache: memhooks"
tune: {mr-cache: memhooks}
steps:
  - check: 1 == 2
---
name: result-without-a-value
about: $flow.dropped
steps:
  - stream: {rank: 0, to: 1, id: flow, size: 8, count: 1}
  - check: $flow.dropped == 1
