#!/bin/bash
# Tasks of one host whose FI_* variables differ are pointed out.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tasks.sh
. "$TOP/t/tasks.sh"

write_passing pair.yaml
export FI_LOG_LEVEL=warn FI_PSM2_UUID=usual-secret

# unlike ARGUMENT...
unlike() {
    new_job
    start_task 0 3 "$@" -p shm --json results.json
    FI_UNIVERSE_SIZE=99 FI_PSM2_UUID=other-secret start_task 1 3 "$@" -p shm
    start_task 2 3 "$@" -p shm
    await_job
}

plain="tasks 0,2 have no FI_UNIVERSE_SIZE, but task 1 has FI_UNIVERSE_SIZE=99"
secret="tasks 0,2 have one FI_PSM2_UUID, but task 1 has another FI_PSM2_UUID"

unlike run pair.yaml
contains "run says so" "$(<stdout)" "Tasks differ: on $(uname -n), $plain"
results_are "and keeps just what differs" '[.differences[].name] | sort' '["FI_PSM2_UUID","FI_UNIVERSE_SIZE"]'
contains "a secret differs too" "$(<stdout)" "$secret"
is "but is not shown" "$(grep -l -e -secret stdout stderr results.json)" ""

for command in doctor triage; do
    unlike $command
    said=$(jq -r '(.doctor // .).checks[] | select(.id == "variables") | "\(.status) \(.message)"' results.json)
    contains "$command says so" "$said" "$plain"
    is "as a warning" "${said%% *}" warn
    is "without the secret" "$(grep -l -e -secret stdout stderr results.json)" ""
done

run_job 3 run -p shm --json results.json pair.yaml
results_are "tasks that are alike are not" .differences '[]'

if unshare -ru true 2>/dev/null; then
    new_job
    start_task 0 2 run -p shm --json results.json pair.yaml
    FI_PSM2_UUID=other-secret unshare -ru sh -c 'hostname other && exec "$@"' sh \
        env "${launcher[@]}" PMI_RANK=1 PMI_SIZE=2 "$FABDIAG" run -p shm pair.yaml
    await_job
    results_are "a secret that differs between nodes is told, but not shown" '.differences[].message' \
        "other has FI_PSM2_UUID=(hidden value 2), but $(uname -n) has FI_PSM2_UUID=(hidden)"
else
    skip "a secret that differs between nodes" "there are no user namespaces"
fi

done_testing
