about: A cancel and exhausted retransmits both give FI_ECANCELED, and prov_errno tells them apart.
rule: GNI-2, fi_gni(7)
tags: [gni, cancel]
providers: gni
tune: {retransmits: 2, inject-errors: 2}
steps:
  - alloc: {rank: 1, id: memory, size: 4KiB}
  - register: {id: region, buffer: memory}
  - recv: {rank: 0, id: cancelled, size: 8, tag: 1}
  - write: {rank: 0, id: lost, region: region, size: 4KiB}
  - cancel: cancelled
  - wait: {for: cancelled, expect: FI_ECANCELED}
  - wait: {for: lost, expect: exhausted}
