name: pause
steps:
  - recv: {rank: 1, id: incoming, size: 1MiB, tag: 1}
  - pause: 1
  - send: {rank: 0, to: 1, id: outgoing, size: 1MiB, tag: 1}
  - wait: {for: outgoing, expect: pending, within: 50ms}
  - resume: 1
  - wait: [incoming, outgoing]
---
name: pause-one-queue
endpoint: {cqs: separate, cq-size: 64}
steps:
  - pause: {rank: 0, only: tx}
  - recv: {rank: 1, id: incoming, size: 8, tag: 1}
  - send: {rank: 0, to: 1, id: outgoing, size: 8, tag: 1}
  - wait: incoming
  - wait: {for: outgoing, expect: pending, within: 20ms}
  - resume: {rank: 0, only: tx}
  - wait: outgoing
---
name: freeze
steps:
  - recv: {rank: 1, id: incoming, size: 1MiB, tag: 1}
  # A rank that is frozen inside a call may hold a lock that its peer needs.
  - pause: 1
  - freeze: 1
  - send: {rank: 0, to: 1, id: outgoing, size: 1MiB, tag: 1}
  - wait: {for: outgoing, expect: pending, within: 50ms}
  - thaw: 1
  - resume: 1
  - wait: [incoming, outgoing]
---
name: kill-and-close-excuse-what-is-pending
ranks: 4
steps:
  - recv: {rank: 2, size: 8, tag: 1}
  - recv: {rank: 3, size: 8, tag: 1}
  - kill: 2
  - close: 3
  - pingpong: {between: [0, 1], size: 8, iterations: 5}
---
name: reopen
steps:
  - close: 1
  - reopen: 1
  - recv: {rank: 1, size: 64, tag: 1}
  - send: {rank: 0, to: 1, size: 64, tag: 1}
---
name: restart
steps:
  - recv: {rank: 1, size: 8, tag: 9}
  - restart: {rank: 1, address: new}
  - sample: {rank: 1, id: fresh}
  - check: $fresh.posted == 0
  - recv: {rank: 1, size: 64, tag: 1}
  - send: {rank: 0, to: 1, size: 64, tag: 1}
---
name: fork
steps:
  - alloc: {rank: 0, id: source, size: 8KiB}
  - fork: {rank: 0, child: exit, expect: ok}
  - fork: {rank: 0, id: writer, child: write, expect: ok}
  - fork: {rank: 0, child: linger}
  - fork: {rank: 0, child: open, expect: ok}
  - recv: {rank: 1, size: 8KiB, tag: 1}
  - send: {rank: 0, to: 1, buffer: source, tag: 1}
---
name: sample
endpoint: {connect: lazy}
steps:
  - recv: {rank: 1, id: incoming, size: 100, tag: 1, count: 3}
  - send: {rank: 0, to: 1, id: outgoing, size: 100, tag: 1, count: 3}
  - wait: [incoming, outgoing]
  - recv: {rank: 1, id: never, size: 8, tag: 2}
  - sample: {rank: 0, id: sender, peer: 1}
  - sample: {rank: 1, id: receiver}
  - check: $sender.posted == 3 and $sender.bytes_sent == 300 and $sender.pending == 0
  - check: $receiver.bytes_received == 300 and $receiver.pending == 1
  - check: $receiver.rss > 1MiB and $receiver.files >= 3 and $receiver.threads >= 1
  - cancel: never
---
name: two-ranks-in-a-process
matrix: {domains: [shared, separate]}
endpoint: {per-process: 2, domains: $domains}
steps:
  - alloc: {rank: 0, id: common, size: 1KiB}
  - recv: {rank: 0, size: 1KiB, tag: 1}
  - send: {rank: 1, to: 0, buffer: common, tag: 1}
---
name: other-keys
version: 1
rule: none
ranks: all
placement: within
needs: manual-progress
endpoint: {mr-local: true, churn: true, expect: ok}
limits: {files: 200, memlock: 64KiB}
timeout: 2min
watchdog: 10s
steps:
  - check: $ranks == 4 and $tx_size > 0 and $rx_size > 0 and $max_msg_size >= 1MiB
  - recv: {rank: $ranks - 1, size: 8, tag: 1}
  - send: {rank: 0, to: $ranks - 1, size: 8, tag: 1}
