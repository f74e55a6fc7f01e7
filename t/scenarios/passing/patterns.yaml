# Each shape has the streams that it should, and they go where they should.
name: shapes
ranks: 5
matrix:
  shape: [ring, alltoall, incast]
steps:
  - pattern: {shape: $shape, id: all, size: 3000, count: 7}
  - sample: {rank: 0, id: to_next, peer: 1}
  - check: $all.streams == ($shape == ring) * 5 + ($shape == alltoall) * 20 + ($shape == incast) * 4
  - check: $all.messages == 7 * $all.streams and $all.bytes == 3000 * $all.messages
  - check: $all.slowest_bytes_per_s > 0
  - check: ($to_next.bytes_sent > 21000) == ($shape != incast)
---
name: aggregators
ranks: 5
matrix:
  async: [auto, "on", "off"]
steps:
  - pattern: {shape: aggregate, id: all, size: 10000, count: 3, groups: 2, chunk: 4000, async: $async}
  - sample: {rank: 0, id: first}
  - sample: {rank: 3, id: second}
  - check: $all.streams == 3 and $all.messages == 9
  - check: $first.bytes_received / 30000 == 2 and $second.bytes_received / 30000 == 1
---
name: timed-pattern
ranks: 3
steps:
  - pattern: {shape: ring, id: all, size: 64, duration: 30ms}
  - check: $all.seconds > 0.02 and $all.messages > 3
