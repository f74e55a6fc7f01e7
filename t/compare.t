#!/bin/bash
# fabdiag compare, on the results of a real run and on edited copies of them.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

cp "$TOP/t/formats/results-1.yaml" .
fabdiag run -p shm --json ran.json results-1.yaml
# Its cases: 0 measures, 1 observes, 2 fails and 3 skips. The speeds are set, so that they are known.
jq '.cases[0] |= (.oversubscribed = false | .measures[] += {crossing_min_ns: 50, crossing_max_ns: 50}
    | .measures.lat += {p50_us: 10, seconds: 1}
    | .measures.flow += {bytes_per_s: 1e9, messages_per_s: 1e6, seconds: 1})' ran.json >old.json

# changes NAME FILTER CODE EXPECTED [OPTION]...: each change as its kind, with ! for a regression.
changes() {
    jq "$2" old.json >new.json
    fabdiag compare --json results.json "${@:5}" old.json new.json
    is "$1" "$status $(jq -r '[.changes[] | .kind + if .regression then "!" else "" end] | join(" ")' \
        results.json)" "$3 $4"
}

changes "a run does not differ from itself, failure and all" . 0 ""
contains "and the text says so" "$(<stdout)" "No regression."
changes "a pass that fails" '.cases[1].verdict = "fail"' 1 'failing!'
changes "a pass that is known" '.cases[1].verdict = "known"' 1 'failing!'
changes "a pass that skips" '.cases[1].verdict = "skip"' 1 'skipped!'
changes "a flaky defect" '.cases[1] += {verdict: "known", flaky: true}' 0 flaky
changes "a disturbed case" '.cases[1] += {verdict: "fail", disturbed: ["held"]}' 0 flaky
changes "a fix" '.cases[2].verdict = "pass"' 0 fixed
changes "a failure that skips" '.cases[2].verdict = "skip"' 0 skipped
changes "a skip that fails" '.cases[3].verdict = "fail"' 0 failing
changes "another kind of failure" '.cases[2].kind = "crash"' 0 failure
changes "other behaviour" '.cases[1].observed.first = "ok"' 0 observed
changes "a variable" '.libfabric_parameters.FI_SHM_TX_SIZE = "8"' 0 setting
contains "is shown with both values" "$(<stdout)" "FI_SHM_TX_SIZE: (none) -> 8"
changes "a parameter that only one release has" '.parameters["new.one"] = "1"' 0 ""
changes "fewer cases" 'del(.cases[1])' 0 ""
changes "a run that was cut short is no answer" '.stopped = "interrupted"' 3 ""
changes "nor are runs with nothing in common" '.cases |= [.[1] | .id = "other"]' 3 ""
changes "or with nothing but skips" '.cases |= [.[3]]' 3 ""

changes "a latency within the assumed noise" '.cases[0].measures.lat.p50_us = 19' 0 ""
changes "one beyond it" '.cases[0].measures.lat.p50_us = 21' 1 'slower!'
changes "unless the CPUs have moved apart" '.cases[0].measures.lat += {p50_us: 21, crossing_max_ns: 99}' 0 ""
changes "a lower bandwidth" '.cases[0].measures.flow.bytes_per_s = 4e8' 1 'slower!'
changes "a higher one" '.cases[0].measures.flow.bytes_per_s = 3e9' 0 faster
changes "a slowdown for want of CPUs" '.cases[0] |= (.oversubscribed = true | .measures.lat.p50_us = 50)' 0 slower
jq '.cases[0].measures.lat.noise = 0.01 | .cases[0].measures.found.size = 4097' old.json >quiet.json
mv quiet.json old.json
changes "measured noise sets a closer limit" '.cases[0].measures.lat.p50_us = 13' 1 'slower!'
changes "which the tolerance widens" '.cases[0].measures.lat.p50_us = 13' 0 "" --tolerance 30%
changes "and so does the new run's noise" '.cases[0].measures.lat += {p50_us: 13, noise: 0.1}' 0 ""
changes "a threshold" '.cases[0].measures.found.size = 8193' 0 threshold

rename() { echo "(.providers = [\"$1\"] | .cases[] += {provider: \"$1\", requested_provider: \"$2\"})"; }
changes "two providers compare" "$(rename tcp tcp) | .cases[1].verdict = \"fail\"" 1 'failing!'
jq "$(rename 'tcp;ofi_rxm' tcp) as \$more | .providers += \$more.providers | .cases += \$more.cases" \
    old.json >both.json
mv both.json old.json
changes "a provider that was layered meets its native self" \
    '.providers[1] = "tcp" | .cases[4:][].provider = "tcp" | .cases[5].verdict = "skip"' 1 'skipped!'
changes "a provider that has vanished" 'del(.providers[1], .cases[4:][])' 1 'vanished!'

changes "markup" '.cases[1] += {verdict: "fail", message: "a|b <i>\u001b[2J\n# c"}' 1 'failing!'
lacks "no escape reaches the terminal" "$(<stdout)" $'\e'
fabdiag compare --format markdown old.json new.json
is "Markdown starts with the answer" "$(head -n 1 stdout)" "# 1 regression"
contains "and keeps text as text" "$(<stdout)" '| a\|b \<i\> \[2J \# c |'

fabdiag compare "$TOP/t/formats/results-1.json" ran.json --tolerance 100000
exits "the stored sample of format 1 opens" 0
jq '{format: "fabdiag-triage/1", smoke: .}' ran.json | sed 's/$/\r/' | iconv -t UTF-16 >triage.json
fabdiag compare ran.json triage.json
exits "a triage's results do, even in UTF-16 with CRLF" 0
head -c 200 old.json >cut.json
fabdiag compare cut.json old.json
exits "half a file" 2 "cut.json:"
jq '.format = "fabdiag-results/2"' old.json >later.json
fabdiag compare old.json later.json
exits "a later format" 2 "needs a newer fabdiag"
jq '.cases[0].measures.lat.p50_us = "99"' old.json >quoted.json
fabdiag compare old.json quoted.json
exits "a measure in quotes" 2 "'p50_us' is text"
fabdiag compare old.json
exits "one file" 2 "two files"
fabdiag compare old.json new.json --json old.json
exits "its input is not overwritten" 2 "would overwrite"

done_testing
