about: A receiver that gives up on a rendezvous reports it. Whether the sender hears is recorded.
rule: GNI-1, fi_gni(7)
tags: [gni]
providers: gni
tune: {retransmits: 3}
steps:
  - tune: {rank: 1, inject-errors: 3}
  - recv: {rank: 1, id: pull, size: 1MiB, tag: 1}
  - send: {rank: 0, to: 1, id: offer, size: 1MiB, tag: 1}
  # Within a node, XPMEM copies the bytes and the NIC is not asked.
  - wait: {for: pull, expect: [exhausted, ok]}
  - require: {that: $pull.failed, because: the rendezvous did not go through the NIC}
  - wait: {for: offer, expect: [pending, error], within: 200ms}
