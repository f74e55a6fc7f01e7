#!/bin/bash
# Every step and key of the language, in scenarios that must pass on real providers.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

run_cases -p shm "$SCENARIOS"/passing/*.yaml
each_case_passes "in shared memory"
results_are "a list of outcomes is recorded" \
    '.cases[] | select(.id == "vary") | .observed.raced' FI_ECANCELED,ok

run_cases -p tcp "$SCENARIOS/passing"
each_case_passes "over loopback"

run_cases -p shm "$SCENARIOS/host-dependent.yaml"
results_are "what a host may lack passes, or is skipped with a reason" \
    '[.cases[] | select(.verdict == "pass" or (.verdict == "skip" and .message > "")) | .id]' \
    '["malloc","huge","kdreg"]'

# rxd loses part of a write when an unexpected message is received meanwhile.
cat >writes.yaml <<'END'
steps:
  - stream: {rank: 0, to: 1, via: write, size: 4KiB, window: 64, count: 4000}
END
run_cases -p 'udp;ofi_rxd' writes.yaml
each_case_passes "with flow control that is never unexpected"

cat >tuned.yaml <<'END'
matrix: {threshold: [32KiB]}
tune: {rendezvous-threshold: $threshold}
env: {PLAIN: 4KiB, COMPUTED: $threshold + 1}
steps:
  - threshold: {rank: 0, to: 1, id: found}
END
run_cases -p 'tcp;ofi_rxm' tuned.yaml
results_are "tune moves the measured threshold" '.cases[0].measures.found.size' 32768
results_are "env passes text as it is, and computes what has a variable" \
    '.cases[0].environment | [.PLAIN, .COMPUTED]' '["4KiB","32769"]'

write_passing starved.yaml 'limits: {files: 3}
endpoint: {expect: error}'
run_cases -p tcp starved.yaml
results_are "limits bind the workers, and an expected error at opening passes" \
    '.cases[0].verdict' pass

# Debian's libfabric is slow to load, so only a few cases start cold.
run_cases -p shm --set worker.cold-start=yes --case restart --case reopen \
    "$SCENARIOS/passing/ranks.yaml"
each_case_passes "from a cold start"

done_testing
