about: A small message with no receive holds up no other, though it is untagged or asks for delivery.
rule: RM-2, fi_domain(3)
tags: [rendezvous, convention]
matrix:
  ahead: [untagged, delivery]
steps:
  - {send: {rank: 0, to: 1, size: 8}, when: $ahead == untagged}
  - {send: {rank: 0, to: 1, size: 8, tag: 1, completion: delivery}, when: $ahead == delivery}
  - send: {rank: 0, to: 1, size: 8, tag: 2}
  - recv: {rank: 1, id: behind, size: 8, tag: 2}
  - wait: {for: behind, within: 1s}
  - {recv: {rank: 1, size: 8}, when: $ahead == untagged}
  - {recv: {rank: 1, size: 8, tag: 1}, when: $ahead == delivery}
