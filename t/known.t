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

write_failing strict-enough.yaml
while IFS='|' read -r conditions verdict; do
    entry narrowed '[strict-enough]' '[wrong-result]' "$conditions" >narrowed.yaml
    run_cases -p shm --known narrowed.yaml strict-enough.yaml
    results_are "{$conditions} makes it $verdict" '.cases[0].verdict' "$verdict"
done <<'END'
stage: steps, step: wait, operation: incoming, call: none, expected: FI_ECANCELED, got: ok|known
stage: closing|fail
step: recv|fail
got: pending|fail
END

export FI_PROVIDER_PATH=$BUILD/t/broken BROKEN_BASE=shm BROKEN_MARKER=$PWD/dead
write_passing plain.yaml
entry any '[plain]' '[crash, timeout]' | sed s/shm/broken/ >any.yaml
entry early '[plain]' '[crash]' 'stage: set-up, call: fi_domain' | sed s/shm/broken/ >early.yaml
BROKEN_FAULT=crash run_cases -p broken --known any.yaml plain.yaml
results_are "a crash in set-up is no defect of the case" '.cases[0] | [.verdict, .stage]' '["fail","set-up"]'
BROKEN_FAULT=crash run_cases -p broken --known early.yaml plain.yaml
results_are "unless the entry says so" '.cases[0].verdict' known
BROKEN_FAULT="link" run_cases -p broken --known any.yaml --set deadline.wait=50ms --set deadline.setup=2s plain.yaml
results_are "nor is a link that dies after set-up" '.cases[0] | [.verdict, .kind, .stage, .control]' \
    '["fail","timeout","steps","fail"]'
contains "which the message shows" "$(<stdout)" "; new endpoints then failed too: during set-up"
echo 'steps: [recv: {rank: 1, size: 4KiB}, send: {rank: 0, to: 1, id: out, size: 4KiB}, wait: out]' >plain.yaml
BROKEN_FAULT=mtu run_cases -p broken --known any.yaml --set deadline.wait=50ms --set deadline.setup=1s plain.yaml
results_are "nor one that passes only small packets" '.cases[0] | [.verdict, .stage, .control]' '["fail","steps","fail"]'
write_passing probed.yaml 'needs: [rendezvous]'
BROKEN_FAULT=mtu run_cases -p broken --set deadline.wait=50ms probed.yaml
results_are "a probe that fails on it fails its case" \
    '.cases[0] | [.verdict, .stage, (.message | contains("threshold could not be measured"))]' '["fail","set-up",true]'
unset FI_PROVIDER_PATH

echo 'steps: [recv: {rank: 1, id: lonely, size: 8}, wait: {for: lonely, within: 10ms}]' >lonely.yaml
run_cases -p shm --known "$TOP/t/formats/known-1.yaml" listed.yaml other-kind.yaml lonely.yaml
results_are "a list in the first format still matches" '[.cases[] | .defect]' \
    '["site-wrong-status",null,"known-1.yaml:14","site-lost-receive"]'

entry typo '[listed]' '[hnag]' >typo.yaml
fabdiag lint --known typo.yaml listed.yaml
exits "a mistake in the list has a place" 2 "typo.yaml:1:69: unknown kind 'hnag'; did you mean 'hang'?"

done_testing
