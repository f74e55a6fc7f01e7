#!/bin/bash
# GNI's settings, errors and kdreg, on the double in t/doubles/gni.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

export FI_PROVIDER_PATH=$BUILD/t/gni GNI_DOUBLE_BASE=shm
mkdir dev && : >dev/kdreg
case_of() { jq -r --arg id "$1" ".cases[] | select(.id == \$id) | $2" results.json; }

run_cases -p gni --set host.devfs=dev gni
exits "GNI's own scenarios run" 0
results_are "and all pass but the conflict over kdreg" \
    '[.cases[] | select(.verdict != "pass") | [.id, .verdict]]' '[["gni/kdreg-conflict","known"]]'
contains "which says what has the device" "$(case_of gni/kdreg-conflict .message)" "Cray MPICH"
contains "and the way out" "$(case_of gni/kdreg-conflict .message)" --with-kdreg=no
is "a result has the values that the domain reads back" \
    "$(case_of 'gni/errors-below-limit[limit=2,size=8]' \
        '.domain_values | "\(.GNI_MAX_RETRANSMITS) \(.GNI_ERR_INJECT_COUNT)"')" "2 1"
is "a threshold above the mailbox's size raises that too" \
    "$(case_of 'gni/thresholds[first=32KiB]' '.domain_values.GNI_MBOX_MSG_MAX_SIZE')" 32896

GNI_DOUBLE_KDREG=no run_cases -p gni --set host.devfs=dev gni/{kdreg-conflict,lazy-deregistration} mr-cache/reuse-hits
is "a build without kdreg has no conflict" "$(case_of gni/kdreg-conflict .verdict)" pass
contains "lazy deregistration that does not take effect is a skip" \
    "$(case_of 'gni/lazy-deregistration[cache=internal,lazy=on]' '"\(.verdict) \(.message)"')" \
    "skip GNI_MR_CACHE_LAZY_DEREG was set to 1, but this build of gni keeps it at 0"
is "udreg has it all the same" "$(case_of 'gni/lazy-deregistration[cache=udreg,lazy=on]' .verdict)" pass
is "and a scenario that needs hits does not pass without them" \
    "$(case_of 'mr-cache/reuse-hits[size=1]' '.verdict != "pass"')" true

cat >exhausted.yaml <<'END'
name: plain
tune: {retransmits: 2, inject-errors: 2}
matrix: {outcome: [FI_ECANCELED, ok]}
steps:
  - send: {rank: 0, to: 1, id: lost, size: 8}
  - wait: {for: lost, expect: $outcome}
---
name: after-a-cancel
tune: {retransmits: 2, inject-errors: 2}
steps:
  - send: {rank: 0, to: 1, id: lost, size: 8}
  - cancel: lost
  - wait: {for: lost, expect: FI_ECANCELED}
---
name: cancel-is-not-exhaustion
steps:
  - recv: {rank: 0, id: in, size: 8}
  - cancel: in
  - wait: {for: in, expect: exhausted}
---
name: beside-a-probe
needs: rendezvous
tune: {retransmits: 2, inject-errors: 2}
steps:
  - check: $rendezvous_threshold == 16KiB
---
name: too-late
steps:
  - tune: {rank: 0, rendezvous-threshold: 32KiB}
END
run_cases -p gni exhausted.yaml
is "exhaustion has the code of a cancel" "$(case_of 'plain[outcome=FI_ECANCELED]' .verdict)" pass
contains "but a failure calls it what it is" "$(case_of 'plain[outcome=ok]' .message)" "exhausted retransmits"
is "and it does not pass for a cancel that was made" "$(case_of after-a-cancel .got)" exhausted
is "nor a cancel for it" "$(case_of cancel-is-not-exhaustion .got)" FI_ECANCELED
is "injected errors spare the probes" "$(case_of beside-a-probe .verdict)" pass
contains "a setting whose moment has passed is a skip" "$(case_of too-late .message)" "on an open endpoint"

echo 'steps: [flush: 0]' >flush.yaml
echo 'steps: [tune: {rank: 0, retransmits: 1}]' >tune.yaml
run_cases -p shm flush.yaml tune.yaml
results_are "other providers skip those steps" '[.cases[].verdict]' '["skip","skip"]'
echo 'steps: [tune: {rank: 0}]' >empty.yaml
fabdiag lint empty.yaml
exits "a tune step needs a setting" 2 "empty.yaml:1:9: tune needs a setting"

fabdiag info -p gni --json results.json
contains "info reads the values back" "$(<stdout)" "GNI_MSG_RENDEZVOUS_THRESHOLD = 16384"
results_are "and says that lazy deregistration is in effect" '.providers[0].lazy_deregistration' true
GNI_DOUBLE_KDREG=no fabdiag info -p gni
contains "or that it is not" "$(<stdout)" "lazy deregistration is not in effect"
GNI_DOUBLE_KDREG=unloaded fabdiag info -p gni
contains "or why no domain opens" "$(<stdout)" "the node has no /dev/kdreg"

kdreg='.checks[] | select(.id == "kdreg") | .status'
fabdiag doctor -p shm --json results.json
results_are "doctor warns of a kdreg build, whichever provider it is asked about" "$kdreg" warn
GNI_DOUBLE_KDREG=no fabdiag doctor -p gni --json results.json
results_are "and not of another" "$kdreg" ok
results_are "which has no lazy deregistration" '.checks[] | select(.id == "cache-monitor") | .message' \
    "on gni, lazy deregistration is not in effect"
GNI_DOUBLE_KDREG=unloaded fabdiag triage -p gni
exits "triage fails where kdreg keeps the domain from opening" 1
contains "and ends with the way out" "$(tail -n 1 stdout)" --with-kdreg=no

done_testing
