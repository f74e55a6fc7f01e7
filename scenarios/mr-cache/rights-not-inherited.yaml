about: A new registration has its own rights, not those of an earlier one of the same memory.
rule: RMA-1, fi_domain(3)
tags: [mr-cache, rma]
matrix:
  rights: [fewer, more]
steps:
  - alloc: {rank: 1, id: memory, size: 64KiB}
  - {register: {id: old, buffer: memory}, when: $rights == fewer}
  - {register: {id: old, buffer: memory, access: [remote-read]}, when: $rights == more}
  - deregister: old
  - {register: {id: new, buffer: memory, access: [remote-read]}, when: $rights == fewer}
  - {register: {id: new, buffer: memory}, when: $rights == more}
  - write: {rank: 0, id: put, region: new, size: 64KiB}
  - {wait: {for: put, expect: error, within: 2s}, when: $rights == fewer}
