#!/bin/bash
# fabdiag keeps the rules of every mode bit: the strict provider aborts on any that is broken.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

export FI_PROVIDER_PATH=$BUILD/t/strict
passing=("$SCENARIOS"/passing/{control,memory,messages,ranks,traffic}.yaml)
every_mode=local,endpoint,prov-key,virt-addr,allocated,context2,async-iov,msg-prefix,raw

STRICT_BASE=shm run_cases -p strict "${passing[@]}"
each_case_passes "in the default modes"
run_cases -p strict "$SCENARIOS/passing/tcp" "$SCENARIOS/defects/cancel.yaml"
each_case_passes "over tcp in the default modes"

export STRICT_MODES=$every_mode
STRICT_BASE=shm run_cases -p strict "${passing[@]}"
each_case_passes "in all modes"
run_cases -p strict "$SCENARIOS/passing/tcp" "$SCENARIOS/defects/cancel.yaml"
each_case_passes "over tcp in all modes"

STRICT_BASE=shm run_cases -p strict "$SCENARIOS/passing/optional.yaml"
results_are "a capability that a mode rules out is a skip" \
    '.cases[] | select(.id == "multi-receive") | .verdict' skip
results_are "the provider does abort on memory that is not registered" \
    '.cases[] | select(.id == "unregistered") | [.kind, .signal]' '["crash","SIGABRT"]'
results_are "and its last words are kept" \
    '[.cases[].ranks[]?.log[] | select(startswith("strict: "))] | length > 0' true

done_testing
