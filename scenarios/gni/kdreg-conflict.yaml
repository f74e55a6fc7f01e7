about: A domain opens in a process that already has /dev/kdreg, as one with Cray MPICH does.
rule: GNI-6, fi_gni(7)
tags: [gni, convention]
providers: gni
endpoint: {hold: kdreg}
steps:
  - recv: {rank: 1, size: 1MiB, tag: 1}
  - send: {rank: 0, to: 1, size: 1MiB, tag: 1}
