#!/bin/bash
# What info and params show.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

fabdiag info
exits "info" 0
is "it lists shm and tcp" "$(grep -oE '^(shm|tcp)\b' stdout | sort -u | paste -sd ' ')" "shm tcp"
cp stdout info.txt

fabdiag info -p shm --json -
results_are "-p narrows it" '[.providers[].provider]' '["shm"]' stdout
results_are "with capabilities and sizes" \
    '.providers[0] | [any(.capabilities[]; . == "FI_TAGGED"), .inject_size > 0]' '[true,true]' stdout
contains "the text names the same library" "$(<info.txt)" "$(jq -r .library stdout)"
is "which is the one that the worker links" "$(jq -r .library stdout)" \
    "$(realpath "$(ldd "$BUILD/fabdiag-worker" | awk '/libfabric/ { print $3 }')")"
fabdiag info -p tcp -d lo --json -
results_are "-d narrows it" '[.providers[].domain] | unique' '["lo"]' stdout
fabdiag info -p nonesuch
exits "no such provider" 3 nonesuch

wait_parameter='.parameters[] | select(.name == "deadline.wait") | [.value, .source, .default]'
fabdiag params
contains "params shows defaults" "$(<stdout)" "deadline.wait = 5s  (from the default"
FABDIAG_DEADLINE_WAIT=7s fabdiag params --json -
results_are "the environment overrides one" "$wait_parameter" '["7s","the environment","5s"]' stdout
FABDIAG_DEADLINE_WAIT=7s fabdiag params --set deadline.wait=9s --json -
results_are "--set overrides that" "$wait_parameter" '["9s","--set","5s"]' stdout
fabdiag params --set deadline.wait=9
exits "a time needs a unit" 2 "is not a time"
fabdiag params --set control.fanout=0
exits "a value has bounds" 2 "is not between 1 and 256"
fabdiag params --set worker.cold-start=perhaps
exits "a flag is yes or no" 2 "neither yes nor no"
FABDIAG_RUN_JOBS=many fabdiag params
exits "a bad value says where it is from" 2 "run.jobs (from the environment)"

done_testing
