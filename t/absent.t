#!/bin/bash
# A failure names the peer that the scenario has killed, frozen, paused or closed.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

# write_absent FILE SOURCE: rank 0 waits for that rank, and rank 5 goes away.
write_absent() {
    cat >"$1" <<END
ranks: 6
matrix: {how: [kill, freeze, pause, close]}
steps:
  - recv: {rank: 0, id: in, size: 8, tag: 1, from: $2}
  - {kill: 5, when: \$how == kill}
  - {freeze: 5, when: \$how == freeze}
  - {pause: 5, when: \$how == pause}
  - {close: 5, when: \$how == close}
  - wait: {for: in, within: 20ms}
END
}

write_absent peer.yaml 5
run_cases -p shm --html report.html peer.yaml
results_are "the message ends with the peer's state" '[.cases[].message | sub(".*sent; "; "")]' \
    '["rank 5 is killed","rank 5 is frozen","rank 5 is paused","rank 5 is closed"]'
results_are "the peer is shown next to the rank at fault" '[.cases[].ranks[:2] | map(.rank)] | unique' '[[0,5]]'
results_are "and it alone has a state" '[.cases[].ranks[].state // empty]' '["killed","frozen","paused","closed"]'
check "TAP has it" grep -Eq 'state"?: "?frozen' stdout
contains "HTML has it" "$(<report.html)" "on $HOSTNAME, paused;"
fabdiag run -p shm --format pretty -D how=kill peer.yaml
contains "the terminal has it" "$(<stdout)" "on $HOSTNAME, killed;"

write_absent bystander.yaml 1
run_cases -p shm -D how=kill bystander.yaml
results_are "another rank's absence is no cause" '.cases[0].message | sub(".*; "; "")' \
    "no message that it allows has been sent"

cat >others.yaml <<'END'
name: any-source
steps:
  - recv: {rank: 0, size: 8, tag: 2}
  - send: {rank: 1, to: 0, id: out, size: 8, tag: 2}
  - wait: out
  - recv: {rank: 0, id: in, size: 8, tag: 1}
  - freeze: 1
  - wait: {for: in, within: 20ms}
---
name: send
steps:
  - send: {rank: 0, to: 1, id: out, size: 1MiB, tag: 1}
  - pause: 1
  - wait: {for: out, within: 20ms}
END
run_cases -p shm others.yaml
results_are "a receive from any source names it, and so does a send" '[.cases[].message | sub(".*; "; "")]' \
    '["rank 1 is frozen","rank 1 is paused"]'

printf 'steps: [kill: 0, recv: {rank: 1, id: in, size: 8}, wait: {for: in, within: 20ms}]\n' >silent.yaml
run_cases -p shm silent.yaml
results_are "even if no step has that rank send" '.cases[0].message | sub(".*; "; "")' "rank 0 is killed"

done_testing
