#!/bin/bash
# The JSON results: their values, and every field that format 1 has ever had.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

cp "$TOP/t/formats/results-1.yaml" .
FI_LOG_LEVEL=info fabdiag run -v -p shm --json - results-1.yaml
cp stdout results.json
is "standard output is one document, even while libfabric logs" "$(jq -s length results.json)" 1

results_are "format" .format fabdiag-results/1
results_are "libfabric" .libfabric "$(libfabric_version)"
results_are "summary" '.summary | [.pass, .fail, .skip, .known]' '[2,1,1,0]'
results_are "cases are in order" '[.cases[] | "\(.id) \(.scenario) \(.provider) \(.verdict)"] | join(", ")' \
    "measured measured shm pass, observed[size=8] observed shm pass, failed failed shm fail, skipped skipped shm skip"
results_are "a pass has hosts, and none that failed" '.cases[0] | [.hosts, .failed_hosts, .kind]' \
    "[[\"$HOSTNAME\"],[],null]"
results_are "a failure explains itself" \
    '.cases[2] | [.kind, .file, .line, .rank, .failed_hosts, .expected, .got]' \
    "[\"wrong-result\",\"results-1.yaml\",18,1,[\"$HOSTNAME\"],\"ok\",\"FI_ECANCELED\"]"
results_are "observed" '.cases[1].observed.first' FI_ECANCELED
results_are "a latency is in order" \
    '.cases[0].measures.lat | [0 < .min_us, .min_us <= .mean_us, .p50_us <= .p99_us]' '[true,true,true]'
results_are "a stream's rates agree" \
    '.cases[0].measures.flow | .bytes_per_s / .messages_per_s | round' 1024

# Other programs read these files, so a field may be added but never renamed or given another type.
fields() { jq -r 'paths as $path | "\($path | map(strings) | join(".")): \(getpath($path) | type)"' "$1" | sort -u; }
fields "$TOP/t/formats/results-1.json" >promised
contains "the sample is read" "$(<promised)" "cases.measures.lat.p50_us: number"
is "today's results have all of the sample's fields" "$(fields results.json | comm -13 - promised)" ""

echo earlier >kept.json
fabdiag run --json kept.json absent.yaml
is "bad usage leaves an earlier file alone" "$status $(<kept.json)" "2 earlier"

done_testing
