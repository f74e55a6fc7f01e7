#!/bin/bash
# Real defects of libfabric 1.17 get the right verdict, and each failure explains itself.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

version=$(libfabric_version)
[[ $version == 1.17.* ]] || skip_all "these are the defects of libfabric 1.17, not of $version"

# outcome_is ID PROVIDER FILTER EXPECTED
outcome_is() {
    results_are "$1 on $2: $3" \
        ".cases[] | select(.id == \"$1\" and .requested_provider == \"$2\") | $3" "$4"
}

run_cases -p 'shm,tcp,sockets,net,udp;ofi_rxd' "$SCENARIOS/defects"
exits "defects exit 1" 1

# A dash marks an outcome that depends on timing.
providers=(shm tcp sockets net 'udp;ofi_rxd')
while read -ra row; do
    for i in "${!providers[@]}"; do
        expected=${row[i + 1]}
        [[ $expected == - ]] || outcome_is "${row[0]}" "${providers[i]}" '.kind // .verdict' "$expected"
    done
done <<'END'
cancel          pass          pass   pass  pass     pass
truncate-long   hang          pass   pass  pass     wrong-result
truncate-short  wrong-result  -      pass  -        wrong-result
closed-sender   corrupt       crash  pass  pass     pass
blocking-wait   hang          pass   pass  pass     pass
reverse-order   timeout       pass   pass  timeout  pass
END

in_libfabric='any(.backtrace[]; test("libfabric\\.so[.0-9]*\\(.*\\+0x"))'
outcome_is truncate-long shm "[.call, .rank, $in_libfabric]" '["fi_cq_read",1,true]'
outcome_is blocking-wait shm "[.call, .rank, .line, $in_libfabric]" '["fi_cq_sread",1,4,true]'
outcome_is closed-sender tcp "[.signal, .call, .rank, .line, $in_libfabric]" \
    '["SIGSEGV","fi_trecv",1,8,true]'
outcome_is closed-sender shm '.message | test("rank 0 wrote over its buffer")' true
outcome_is truncate-short shm '[.expected, .got, .line]' '["FI_ETRUNC","-FI_ETRUNC",5]'
outcome_is truncate-long 'udp;ofi_rxd' '[.expected, .got]' '["FI_ETRUNC","ok"]'
outcome_is reverse-order shm '[.line, .environment.FI_SHM_DISABLE_CMA]' '[8,"1"]'
results_are "every failure names its host and has the last events" \
    '[.cases[] | select(.kind) | [.host, .failed_hosts[], (.ranks[0].events | length > 0)]] | unique' \
    "[[\"$HOSTNAME\",\"$HOSTNAME\",true]]"

rerun=$(jq -r '.cases[] | select(.kind == "crash" and .id == "closed-sender") | .rerun' results.json)
capture sh -c "$rerun --json again.json"
results_are "the rerun command brings the crash back" '[.cases[] | .id, .provider, .kind]' \
    '["closed-sender","tcp;ofi_rxm","crash"]' again.json

{ cat "$SCENARIOS/defects/truncate-long.yaml" && echo "watchdog: 300ms"; } >impatient.yaml
run_cases -p shm impatient.yaml
results_are "a scenario sets its own watchdog" '.cases[0].expected' "fi_cq_read returns within 300 ms"

done_testing
