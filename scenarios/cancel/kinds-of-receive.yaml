about: Untagged, empty, directed, masked and scattered receives can all be cancelled.
rule: CANCEL-1, fi_endpoint(3)
tags: [cancel]
matrix:
  tag: [7, none]
  kind: [plain, empty, directed, scattered]
steps:
  - recv: {rank: 1, id: doomed, size: 100, tag: $tag, ignore: 0xf0 * ($tag != none)}
    when: $kind == plain
  - recv: {rank: 1, id: doomed, size: 0, tag: $tag}
    when: $kind == empty
  - recv: {rank: 1, id: doomed, size: 100, tag: $tag, from: 0}
    when: $kind == directed
  - recv: {rank: 1, id: doomed, size: 100, tag: $tag, iov: 2}
    when: $kind == scattered
  - cancel: doomed
  - wait: {for: doomed, expect: FI_ECANCELED}
  - send: {rank: 0, to: 1, size: 100, tag: $tag}
  - sleep: 10ms
  - recv: {rank: 1, size: 100, tag: $tag}
