name: repeat
endpoint: {connect: lazy}
steps:
  - repeat:
      times: 4
      as: round
      steps:
        - recv: {rank: 1, id: incoming, size: 64, tag: $round}
        - send: {rank: 0, to: 1, id: outgoing, size: 10 + $round, tag: $round}
        - wait: {for: incoming, len: 10 + $round}
        - wait: outgoing
  - sample: {rank: 0, id: sender}
  - check: $sender.bytes_sent == 10 + 11 + 12 + 13
---
name: repeat-for-a-duration
endpoint: {connect: lazy}
steps:
  - repeat:
      duration: 20ms
      steps:
        - recv: {rank: 1, id: incoming, size: 8, tag: 1}
        - send: {rank: 0, to: 1, size: 8, tag: 1}
        - wait: incoming
  - sample: {rank: 1, id: receiver}
  - check: $receiver.completed >= 1
---
name: parallel
about: One branch after the other would wait for ever.
steps:
  - parallel:
      - - recv: {rank: 1, id: incoming, size: 8, tag: 1}
        - wait: incoming
      - - sleep: 10ms
        - send: {rank: 0, to: 1, size: 8, tag: 1}
---
name: when
steps:
  - require: {that: 1 < 2, because: arithmetic has changed}
  - check: 1 == 2
    when: $ranks > 2
---
name: vary
steps:
  - repeat:
      times: 2
      as: round
      steps:
        - recv: {rank: 1, id: raced, size: 8, tag: 1}
        - cancel: raced
          when: $round == 0
        - send: {rank: 0, to: 1, size: 8, tag: 1}
          when: $round == 1
        - wait: {for: raced, expect: [ok, FI_ECANCELED], vary: true}
