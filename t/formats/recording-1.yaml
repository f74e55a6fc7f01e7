# What recording-1.jsonl was recorded from, on shm, with view.interval=250ms and run.jobs=1.
name: flowing
steps:
  - pingpong: {between: [0, 1], size: 8, iterations: 100}
  - stream: {rank: 0, to: 1, size: 1KiB, duration: 700ms}
---
name: starved
steps:
  - recv: {rank: 1, id: never, size: 8, tag: 5, from: 0}
  - wait: {for: never, within: 2s}
