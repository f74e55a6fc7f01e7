#!/bin/bash
# The atomic step: what it refuses, how it fails, and when it admits that it has not judged.
# shellcheck disable=SC2016 # the variables in quotes are those of scenarios
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

# scenario NAME STEP...: the steps start at line 6, and have 64 bytes of rank 0 as `cells`.
scenario() {
    printf '%s\n' --- "name: $1" steps: '- alloc: {rank: 0, id: memory, size: 64}' \
        '- register: {id: cells, buffer: memory}'
    printf -- '- %s\n' "${@:2}"
}
atomic() { echo "atomic: {rank: 1, region: cells, $1}"; }

while IFS='|' read -r fields message; do
    scenario bad "$(atomic "$fields")" >bad.yaml
    fabdiag lint bad.yaml
    exits "$fields is refused" 2 "$message"
    contains "at its line" "$(<stderr)" bad.yaml:6:
done <<'END'
op: summ, type: int8|did you mean 'sum'?
op: sum, type: unit64|did you mean 'uint64'?
op: cswap, type: int8|the op cswap needs 'compare'
op: sum, type: int8, compare: 1|the op sum takes no 'compare'
op: read, type: int8, value: 1|the op read takes no 'value'
op: read, type: int8, inject: true|the op read always fetches, so it cannot be injected
op: sum, type: int8, inject: true, fetch: true|'fetch'
op: sum, type: int8, elements: 2, iov: 3|'iov' cannot exceed 'elements'
op: sum, type: int8, elements: 4097|4096
op: sum, type: int8, value: 128|the type int8 cannot hold '128' exactly
op: sum, type: uint8, value: -1|the type uint8 cannot hold '-1' exactly
op: sum, type: int64, value: 1.5|the type int64 cannot hold '1.5' exactly
op: cswap, type: float, compare: 16777217|the type float cannot hold '16777217' exactly
END

scenario askew "$(atomic 'op: sum, type: uint64, offset: 4')" >askew.yaml
fabdiag run -p shm askew.yaml
exits "a target that is not aligned is refused" 2 "must lie at a multiple of 8 bytes, and this is 4 past one"

add=$(atomic 'id: add, op: sum, type: uint64, fetch: true')
{
    scenario status "$add" 'wait: {for: add, expect: error}'
    scenario value "$(atomic 'id: set, op: write, type: int8, value: -7, fetch: true')" 'wait: set' \
        "$(atomic 'id: look, op: read, type: int8')" 'wait: look' 'check: $look.value == 7'
    scenario stalled 'freeze: 0' "$add" 'wait: {for: add, within: 50ms}'
    scenario invalid "$(atomic 'op: bor, type: double')"
    scenario left-out "$(atomic 'id: bits, op: bor, type: double, if-valid: true')" 'check: $bits.ok == 0'
    scenario mixed "$(atomic 'op: sum, type: uint64')" "$(atomic 'op: sum, type: uint8')"
    scenario lost 'freeze: 0' "$add" 'kill: 0'
} >cases.yaml
run_cases -p shm cases.yaml

# case_is NAME ID FILTER EXPECTED
case_is() { results_are "$1" ".cases[] | select(.id == \"$2\") | $3" "$4"; }
case_is "an atomic can end in the wrong way" status '[.kind, .operation, .got]' '["wrong-result","add","ok"]'
case_is "a check sees what was fetched" value '[.verdict, (.message | contains("is -7"))]' '["fail",true]'
case_is "an atomic can time out" stalled '[.kind, .operation]' '["timeout","add"]'
case_is "one that is not valid skips the case" invalid '[.verdict, .message]' \
    '["skip","the provider has no atomic bor of double"]'
case_is "or is left out, with if-valid" left-out '[.verdict, .observed."not-valid"]' '["pass","atomic bor"]'
case_is "two types in one place are unchecked" mixed '.observed.unchecked' \
    "atomics that overlap in different layouts"
case_is "but the memory of a dead target is not" lost '[.verdict, .observed.unchecked]' '["pass",null]'

# sockets lets this fetch in and shm does not, and fi_mr(3) allows both.
scenario write-only 'register: {id: narrow, buffer: memory, access: remote-write}' \
    'atomic: {rank: 1, region: narrow, op: sum, type: uint64, fetch: true}' >write-only.yaml
run_cases -p sockets write-only.yaml
results_are "a fetch may change a region that peers can only write" '.cases[0].verdict' pass

scenario refused "$add" 'wait: {for: add, expect: error}' >refused.yaml
fabdiag report -p shm --out report refused.yaml
exits "report refuses the step by name" 2 "refused.yaml:6:3: cannot export the step 'atomic'"

done_testing
