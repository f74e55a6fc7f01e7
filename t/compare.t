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
cp old.json usual.json

# changes NAME FILTER CODE EXPECTED [OPTION]...: each change as its kind, with ! for a regression
# and ? if it could not be judged.
changes() {
    jq --slurpfile usual usual.json "$2" old.json >new.json
    fabdiag compare --json results.json "${@:5}" old.json new.json
    is "$1" "$status $(jq -r '[.changes[] | .kind + if .regression then "!" elif .unchecked then "?" else "" end] | join(" ")' \
        results.json)" "$3 $4"
}

changes "a run does not differ from itself, failure and all" . 0 ""
contains "and the text says so" "$(<stdout)" "No regression."
changes "a pass that fails" '.cases[1].verdict = "fail"' 1 'failing!'
changes "a pass that is known" '.cases[1].verdict = "known"' 1 'failing!'
changes "a pass that skips" '.cases[1].verdict = "skip"' 1 'skipped!'
changes "a flaky defect" '.cases[1] += {verdict: "known", flaky: true}' 0 flaky
changes "a disturbed case" '.cases[1] += {verdict: "fail", disturbed: ["held"]}' 3 'failing?'
changes "a fix" '.cases[2].verdict = "pass"' 0 fixed
changes "a failure that skips" '.cases[2].verdict = "skip"' 0 skipped
changes "a skip that fails" '.cases[3].verdict = "fail"' 1 'failing!'
changes "another kind of failure" '.cases[2].kind = "crash"' 1 'failure!'
changes "a failure that has become known" '.cases[2].verdict = "known"' 0 failure
changes "a skip that has" '.cases[3].verdict = "known"' 0 failing
changes "other behaviour" '.cases[1].observed.first = "ok"' 0 observed
changes "a variable" '.libfabric_parameters.FI_SHM_TX_SIZE = "8"' 0 setting
contains "is shown with both values" "$(<stdout)" "FI_SHM_TX_SIZE: (none) -> 8"
changes "a parameter that only one release has" '.parameters["new.one"] = "1"' 0 ""
changes "a pass that is missing" 'del(.cases[1]) | .total = 3' 3 'missing?'
contains "is named" "$(<stdout)" "$(jq -r '.cases[1].id' old.json) on shm: pass -> not run"
changes "a failure and a skip that are missing" '.cases |= .[:2] | .total = 2' 0 ""
changes "a new case that passes" '.cases += [.cases[1] | .id = "other"] | .total = 5' 0 ""
changes "one that fails" '.cases += [.cases[2] | .id = "other"] | .total = 5' 3 'failing?'
changes "a run that was cut short is no answer" '.stopped = "interrupted"' 3 ""
changes "nor is one that stopped at its first failure" 'del(.cases[3])' 3 ""
changes "nor are runs with nothing in common" '.cases |= [.[1] | .id = "other"] | .total = 1' 3 'missing? missing?'
changes "or whose passes are all lost to timing" '.cases[] += {verdict: "skip", flaky: true}' 3 'flaky flaky flaky'

# since NAME OLD_FILTER FILTER CODE EXPECTED: the same, against an edited old run.
since() {
    jq "$2" usual.json >old.json
    changes "$1" "\$usual[0] | $3" "$4" "$5"
    cp usual.json old.json
}
known='.cases[2] += {verdict: "known", defect: "some", flaky: false}'
since "a known defect that is now unexplained" "$known" . 1 'failure!'
since "even if it was flaky" "$known | .cases[2].flaky = true" . 1 'failure!'
since "but not if it is only counted by --strict" "$known" '.cases[2].defect = "some"' 0 failure
since "and it shows between two runs under --strict" '.cases[2].defect = "some"' . 1 'failure!'
since "a known defect of another kind" "$known" "$known | .cases[2].kind = \"crash\"" 1 'failure!'
since "a failure that has moved to the set-up" '.cases[2].stage = "steps"' '.cases[2].stage = "set-up"' 1 'failure!'
since "a disturbed failure excuses none" '.cases[2].disturbed = ["held"]' . 3 'failure?'
since "a failure and a skip that the old run never reached" '.cases |= .[:2] | .stopped = "interrupted"' . 3 'failing? skipped?'
since "a pass that it never reached" 'del(.cases[1]) | .stopped = "interrupted"' . 0 ""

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
jq "$(rename 'tcp;ofi_rxm' tcp) as \$more | .providers += \$more.providers | .cases += \$more.cases | .total = 8" \
    old.json >both.json
mv both.json old.json
changes "a provider that was layered meets its native self" \
    '.providers[1] = "tcp" | .cases[4:][].provider = "tcp" | .cases[5].verdict = "skip"' 1 'skipped!'
changes "a provider that has vanished" 'del(.providers[1], .cases[4:][]) | .total = 4' 1 'vanished!'

changes "markup" '.cases[1] += {verdict: "fail", message: "a|b <i>\u001b[2J\n# c"}' 1 'failing!'
lacks "no escape reaches the terminal" "$(<stdout)" $'\e'
fabdiag compare --format markdown old.json new.json
is "Markdown starts with the answer" "$(head -n 1 stdout)" "# 1 regression"
contains "and keeps text as text" "$(<stdout)" '| a\|b \<i\> \[2J \# c |'

fabdiag triage -p shm --json old.json
cp old.json usual.json
suspects='.suspects = [{hosts: ["n1", "n2"], kind: "unreachable", nic: "a", stage: "links", reason: "it is dead"},
    {hosts: ["n3"], kind: "slow", nic: "a", stage: "links", reason: "it is slow"}]'
changes "a triage does not differ from itself" . 0 ""
changes "a dead link and a slow node" "$suspects" 1 'suspect! suspect!'
contains "are named" "$(<stdout)" $'n[1-2]: not so -> unreachable\n      it is dead'
since "suspects that were there before" "$suspects" "$suspects | .suspects[0].hosts |= reverse" 0 ""
since "a slow node that has died" "$suspects" "$suspects | .suspects[1].kind = \"unreachable\"" 1 'suspect!'
since "links that are no longer measured" '.links = {}' . 3 'missing?'
nics='.links.nics = [{name: "fab0", pairs: 6}, {name: "mgmt0", pairs: 6}]'
since "NICs that both have measured" "$nics" "$nics" 0 ""
since "a NIC that has gone from every node" "$nics" "$nics | del(.links.nics[0])" 3 'missing?'
contains "is named" "$(<stdout)" "links on fab0: measured -> not measured"
since "or from all but one" "$nics" "$nics | .links.nics[0].pairs = 0" 3 'missing?'
since "suspects beside a plain run" .smoke "$suspects" 3 'suspect? suspect?'
changes "a triage that is unfinished" '.verdict = "unfinished"' 3 'missing?'
FI_PROVIDER=tcp fabdiag triage -p shm --json broken.json
fabdiag compare old.json broken.json
exits "a check that fails, so that no scenario runs" 1
contains "is named too" "$(<stdout)" "provider on $HOSTNAME: no failure -> fail"
fabdiag compare broken.json broken.json
exits "two such triages give no answer" 3 "before it ran any scenario"
cp ran.json old.json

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
