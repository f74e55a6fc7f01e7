#!/bin/bash
# `fabdiag explore` on libfabric 2.6: no false alarm, known defects found again, and a planted defect
# of each subject. t/bench/explore.sh tries them all.
new=${LIBFABRIC_NEW:+$(realpath -m -- "$LIBFABRIC_NEW")}
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

[[ -n $new ]] || missing_rig "set LIBFABRIC_NEW to the prefix of libfabric 2.6"

explore() { fabdiag explore --json results.json --set deadline.wait=1s "$@"; }

explore -p shm --libfabric "$new" --seed 100 --scenarios 200
results_are "shm shows nothing that is not known" '[.findings[].message, .summary.pass > 150]' '[true]'

known_without shm-reads-closed-senders-buffer >others.yaml
explore -p shm --libfabric "$new" --no-known --known others.yaml --focus timeout -x --duration 5min
results_are "it finds the read of a closed sender's buffer" \
    '.findings[0] | [.kind, .steps <= 8, (.traits | index("lost-long-sender") != null)]' '["corrupt",true,true]'

explore -p tcp --libfabric "$new" --scenarios 20
results_are "no scenario has atomics where the provider lacks them" '[(.focus | index("atomic")), .summary.skip]' '[null,0]'
explore -p tcp --libfabric "$new" --focus atomic
exits "so a search of atomics alone tests nothing there" 3 "leaving out atomics"

known_without shm-refused-atomic-succeeds >others.yaml
explore -p shm --libfabric "$new" --no-known --known others.yaml --focus atomic -x --duration 5min
results_are "it finds the refused atomic that succeeds, and makes it plain" \
    '.findings[0] | [.steps <= 4, (.traits | index("refused-atomic") != null), (.scenario | contains("type: uint64"))]' '[true,true,true]'
is "and suggests no C program, which could not be written" "$(grep -c 'bug report' stdout)" 0

export FI_PROVIDER_PATH=$BUILD/t/planted
known_as planted >base.yaml
for pair in rendezvous:unexpected-reports-own-tag cancel:cancel-scribbles-on-buffer \
    timeout:small-send-delivered-unheard mr-cache:stale-region; do
    PLANTED_DEFECT=${pair#*:} explore -p planted --libfabric "$new" --known base.yaml \
        --focus "${pair%:*}" -x --duration 5min
    results_are "it finds ${pair#*:}, in eight steps at most" '.findings[0] | [.confirmed, .steps <= 8]' '[true,true]'
    fabdiag run -p planted --libfabric "$new" "$(jq -r '.findings[0].file' results.json)"
    exits "which pass without it" 0
done

done_testing
