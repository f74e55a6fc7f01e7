name: pingpong
steps:
  - pingpong: {between: [0, 1], id: lat, size: 8, iterations: 20}
  - check: $lat.iterations == 20 and $lat.min_us > 0
  - check: $lat.min_us <= $lat.p50_us and $lat.p50_us <= $lat.p99_us and $lat.p99_us <= $lat.max_us
  - pingpong: {between: [1, 0], size: 64KiB, iterations: 3, verify: false, kind: heap}
---
name: stream
matrix: {via: [send, read, write]}
steps:
  - stream: {rank: 0, to: 1, id: whole, size: 20000, count: 10, window: 4, via: $via}
  - check: $whole.messages == 10 and $whole.bytes == 200000 and $whole.bytes_per_s > 0
  - stream: {rank: 0, to: 1, id: cut, size: 20000, count: 5, chunk: 4KiB, bounce: 2, via: $via}
  - check: $cut.messages == 5
---
name: stream-for-a-duration
steps:
  - stream: {rank: 0, to: 1, id: flow, size: 64, duration: 20ms, verify: false}
  - check: $flow.messages > 0
---
name: stream-in-threads
steps:
  - stream: {rank: 0, to: 1, id: flow, size: 64, count: 40, threads: 2}
  - check: $flow.messages == 40
---
name: stream-that-recovers
steps:
  - parallel:
      - - stream: {rank: 0, to: 1, id: flow, size: 64, count: 200, recover: 100ms}
      - - pause: 1
        - sleep: 150ms
        - resume: 1
  - check: $flow.messages == 200
---
name: threshold
needs: rendezvous
steps:
  - threshold: {rank: 0, to: 1, id: found}
  - check: $found.size == $rendezvous_threshold
  - send: {rank: 0, to: 1, id: below, size: $found.size - 1, tag: 1}
  - wait: below
  - recv: {rank: 1, id: first, size: $found.size - 1, tag: 1}
  - wait: first
  - send: {rank: 0, to: 1, id: above, size: $found.size, tag: 2}
  - wait: {for: above, expect: pending, within: 50ms}
  - recv: {rank: 1, size: $found.size, tag: 2}
---
name: sides-take-turns
about: A stream of reads or writes ends, whichever side has the last word.
matrix:
  via: [read, write]
  count: [0, 1, 200]
  window: [1, 64]
steps:
  - stream: {rank: 0, to: 1, id: s, via: $via, size: 4KiB, window: $window, count: $count}
  - check: $s.messages == $count
