#!/bin/bash
# Passwords and job keys stay out of all that fabdiag writes.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tasks.sh
. "$TOP/t/tasks.sh"

SECRET=5ec2e75e
export FI_PSM2_UUID=$SECRET-0000-0000-0000-000000000000 FI_OPX_UUID=$SECRET FI_CXI_COLL_MCAST_TOKEN=$SECRET
link="fault.link-command=./switch --password $SECRET"
write_failing failing.yaml

# keeps_secret NAME FILE...: each has text, and none the secret.
keeps_secret() {
    is "$1" "$(grep -L . "${@:2}" 2>&1; grep -Hi "$SECRET" "${@:2}" stderr)" ""
}

# run_with HOW ARGUMENT...
run_with() {
    rm -f results.*
    run_cases -p shm --junit results.xml --html results.html --record results.jsonl "${@:2}" failing.yaml
    keeps_secret "a run, with the link command $1" stdout results.{json,xml,html,jsonl}
    results_are "which has placeholders" \
        '[.parameters["fault.link-command"], (.cases[0].rerun | contains("fault.link-command=(hidden)"))]' '["(hidden)",true]'
}
echo "${link/=/: }" >config
run_with "in a file" --config config
FABDIAG_FAULT_LINK_COMMAND=${link#*=} run_with "in the environment"
run_with "in one word, and overridden" "--se=$link" --set fault.link-command=other
run_with "after --set" --set "$link" --set deadline.wait=7s
results_are "other settings are shown" '.command | contains("--set deadline.wait=7s")' true
capture bash -c "$(jq -r '.cases[0].rerun' results.json)"
contains "the rerun line works as it is" "$status $(<stdout)" "1 TAP"

printf 'steps:\n  - link: {between: [0, 1], state: down}\n' >cut.yaml
fabdiag run -p tcp --set 'fault.link-command=(hidden)' cut.yaml
exits "unless the case needs the command" 3 "put the text of fault.link-command in place of (hidden)"
fabdiag params --config config --set 'fault.link-command=(hidden)' --json params.json
results_are "which may also come from where it came before" \
    '.parameters[] | select(.name == "fault.link-command").source' config:1 params.json
keeps_secret params stdout params.json

fabdiag report -p shm --set "$link" --out bug --json index.json failing.yaml
keeps_secret "a bug report" stdout index.json bug/{report.md,reproduce.c}
fabdiag doctor -p shm --set "$link" -v --json doctor.json
keeps_secret "doctor" stdout doctor.json
fabdiag links -p shm -n 2 --set "$link" --set links.duration=1ms --json links.json --html links.html
keeps_secret "links" stdout links.{json,html}
fabdiag explore -p shm --scenarios 1 --set "$link" --json explore.json --record explore.jsonl
keeps_secret "explore" stdout explore.{json,jsonl}

write_failing keyed.yaml "env: {FI_PSM3_UUID: '$SECRET', JOB_KEY: 8}"
run_cases -p shm --record keyed.jsonl keyed.yaml
fabdiag report --out keyed results.json
keeps_secret "a variable that a scenario sets" results.json keyed.jsonl keyed/*
is "whose copy is otherwise the same" "$(diff keyed.yaml keyed/scenario.yaml | grep '^>')" \
    "> env: {FI_PSM3_UUID: '(hidden)', JOB_KEY: (hidden)}"

jq --arg secret $SECRET '.parameters["fault.link-command"] = $secret | .libfabric_parameters.FI_PSM2_UUID = $secret |
    .cases[0].ranks[0].log = ["uuid=" + ($secret | ascii_upcase)] | .cases[0].file = "failing.yaml" |
    .cases[0].id = "failing"' results.json >released.json
fabdiag report --out old released.json
keeps_secret "a report from results that have secrets, as those of 0.1.0 do" old/{report.md,reproduce.c}
fabdiag compare -v --json comparison.json released.json results.json
keeps_secret "and a comparison with them" stdout comparison.json

if unshare -ru true 2>/dev/null; then
    new_job
    for task in 0 1; do
        # shellcheck disable=SC2016 # for the other shell
        FI_OPX_UUID=$SECRET$task unshare -ru sh -c 'hostname "$0" && exec "$@"' n$task \
            env "${launcher[@]}" PMI_RANK=$task PMI_SIZE=2 "$FABDIAG" run -p shm --json results.json failing.yaml >>stdout 2>>stderr &
        tasks[task]=$!
    done
    await_job
    results_are "nodes whose keys differ are pointed out" '[.differences[].name]' '["FI_OPX_UUID"]'
    keeps_secret "without the keys" stdout results.json
else
    skip "nodes whose keys differ" "it needs user namespaces"
fi

fabdiag watch --set "$link" --record watch.jsonl --json watch.json -- true --key "$SECRET"
keeps_secret "a watched program's arguments" watch.{json,jsonl}
contains "have a placeholder" "$(<watch.jsonl)" "-- true '(hidden)'"

# libfabric logs each variable that it reads, and a failure has the end of each rank's log.
FI_LOG_LEVEL=debug LOGGED_KEY=libfabric run_cases -p shm failing.yaml
results_are "a provider's log does not quote a secret" \
    '[.cases[0].ranks[].log[]?] | [any(contains("(hidden)")), any(contains("libfabric"))]' '[true,false]'

FI_LOG_LEVEL=info run_cases -p shm failing.yaml
keeps_secret "nor does the log on standard error" stdout
unset FI_PSM2_UUID FI_OPX_UUID FI_CXI_COLL_MCAST_TOKEN
write_failing logged.yaml "env: {LOGGED_KEY: libfabric}"
FI_LOG_LEVEL=info run_cases -p shm logged.yaml
is "nor a scenario's secret" "$(grep -c -m1 '^(hidden):' stderr) $(grep -A1 -m1 '^(hidden):' stderr | grep -c '^libfabric:')" "1 0"

write_failing indirect.yaml "matrix: {key: [${SECRET}a, ${SECRET}b]}
env: {FI_PSM2_UUID: \$key, FI_OPX_UUID: &same ${SECRET}c, JOB: *same, COPY: ${SECRET}c}"
run_cases -p shm --record indirect.jsonl indirect.yaml
results_are "a secret of the matrix is numbered in ids" '[.cases[].id]' '["indirect[key=hidden-1]","indirect[key=hidden-2]"]'
fabdiag report --out indirect --case 'indirect[key=hidden-2]' results.json
keeps_secret "it stays hidden, and so do a secret's copies" stdout results.json indirect.jsonl indirect/*
fabdiag lint indirect/scenario.yaml
exits "in a scenario that is still valid" 0
run_cases -p shm "-Dkey=${SECRET} d" --record defined.jsonl indirect.yaml
keeps_secret "so does one that -D gives" stdout results.json defined.jsonl
contains "whose place a printed command keeps" "$(<stdout)" "-D key=hidden "

done_testing
