#!/bin/bash
# A listed defect explains its own failures and no others.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

write_failing listed.yaml 'matrix: {size: [1, 2]}'
write_failing other-kind.yaml
write_failing unlisted.yaml
write_passing mended.yaml
write_passing lucky.yaml

# entry ID CASES KINDS [KEYS]
entry() {
    echo "- {id: $1, provider: shm, versions: all, cases: $2, kinds: $3," \
        "summary: Summary of $1., evidence: None.${4:+, $4}}"
}
{
    entry double '[listed]' '[wrong-result]'
    entry narrow '[other-kind]' '[hang, crash]'
    entry stale '[mended]' '[wrong-result]'
    entry racy '[lucky]' '[wrong-result]' 'flaky: true'
} >site.yaml

run_cases -p shm --known site.yaml listed.yaml mended.yaml lucky.yaml
exits "known failures exit 0" 0
results_are "they are counted apart" '.summary | [.pass, .fail, .known]' '[2,0,2]'
results_are "and keep their kind" '.cases[0] | [.verdict, .kind, .defect]' \
    '["known","wrong-result","double"]'
contains "TAP has a TODO" "$(<stdout)" "not ok 1 - listed[size=1] on shm # TODO known defect double"
is "a defect is explained once" "$(grep -c 'Summary of double' stdout)" 1
contains "a listed case that passes is pointed out" "$(<stdout)" "mended is listed, but passed"
lacks "unless its defect is flaky" "$(<stdout)" "lucky is listed"

run_cases -p shm --known site.yaml other-kind.yaml unlisted.yaml
exits "other failures exit 1" 1
results_are "another kind or another case is a failure" '[.cases[].verdict]' '["fail","fail"]'

run_cases -p shm --strict --known site.yaml listed.yaml
exits "--strict exits 1" 1
results_are "and makes them failures" '.summary | [.fail, .known]' '[2,0]'

entry typo '[listed]' '[hnag]' >typo.yaml
fabdiag lint --known typo.yaml listed.yaml
exits "a mistake in the list has a place" 2 "typo.yaml:1:69: unknown kind 'hnag'; did you mean 'hang'?"

done_testing
