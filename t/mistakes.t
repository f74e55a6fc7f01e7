#!/bin/bash
# Slips that YAML and libfabric would take without a word, and their legal neighbours.
# shellcheck disable=SC2016 # the variables in quotes are those of scenarios
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

idle='steps: [sleep: 1ms]'
how='matrix: {how: [munmap, madvise], size: [8], cache: [default, on], same: $how}'

# refuses NAME LINE PART LINE_OF_THE_FILE...
refuses() {
    printf '%s\n' "${@:4}" >case.yaml
    fabdiag lint case.yaml
    if [[ $status == 2 && $(<stderr) == "case.yaml:$2:"*"$3"* ]]; then
        pass "$1"
    else
        fail "$1" "expected: exit 2, case.yaml:$2: $3" "     got: exit $status, $(<stderr)"
    fi
}

# accepts NAME LINE_OF_THE_FILE...
accepts() {
    printf '%s\n' "${@:2}" >case.yaml
    fabdiag lint case.yaml
    exits "$1" 0
}

refuses_condition() { refuses "$1" 4 "$2" "$how" steps: '- sleep: 1ms' "  when: $1"; }

for condition in '! $size' '!$size' '!($size == 8)' '!!str 1' '! [1]' '! {a: 1}' '"!$size"'; do
    refuses_condition "$condition" "did you mean 'not'?"
done
refuses "a tag in braces" 1 "YAML tag" 'steps: [check: {that: !(1)}]'
refuses "a tag on a key" 1 "YAML tag" '! ranks: 2' "$idle"
accepts "a quoted '!'" 'about: "! matters"' "$idle"
echo 'deadline.wait: ! 5s' >config.yaml
fabdiag params --config config.yaml
exits "a tag in a config file" 2 "config.yaml:1:16: '!' starts a YAML tag"
echo '- id: !x y' >known.yaml
fabdiag lint --known known.yaml case.yaml
exits "a tag in a list of defects" 2 "known.yaml:1:7: '!' starts a YAML tag"

for condition in '$how == munmpa' '$how != munmpa' 'munmpa == $how' '($how) == (munmpa)' \
    '$same == munmpa' '1 or $how == munmpa' 'not ($size == 8 and munmpa != $how)'; do
    refuses_condition "$condition" "never 'munmpa'; did you mean 'munmap'?"
done
refuses_condition '$how == brk' "choose from: munmap, madvise"
refuses_condition '$cache == off' "\$cache is never 'off'"
refuses_condition 'how == munmap' "did you mean '\$how'?"
refuses_condition 'munmap == how' "did you mean '\$how'?"
refuses_condition '$size == large' "a number is never the word 'large'"
refuses_condition '$size + 1 != large' "a number is never the word 'large'"
refuses "a result and a word" 3 "did you mean 'true'?" steps: '- recv: {rank: 1, id: r, size: 8}' '- check: $r.ok != ture'
refuses "a word in a field" 2 "'munmap'?" "$how" 'steps: [recv: {rank: 1, size: 8, count: $how == munmpa}]'
refuses "a word in a step that never runs" 2 "'munmap'?" "$how" 'steps: [{check: $how == munmpa, when: 0}]'
refuses "a word outside the steps" 2 "'munmap'?" "$how" 'ranks: 2 + ($how == munmpa)' "$idle"
refuses "a word in env" 2 "'munmap'?" "$how" 'env: {UNMAPS: $how == munmpa}' "$idle"
refuses "a word in the matrix" 1 "'munmap'?" 'matrix: {how: munmap, is: $how == munmpa}' "$idle"
accepts "words in any case, flags in any spelling, numbers and plain text" "$how" 'about: a == b' 'env: {A: a == b}' \
    'steps: [check: {that: $how == MUNMAP or $cache == true or $size == 7 or $size != off, because: a == b}]'

printf '%s\n' "$how" 'steps: [{sleep: 1ms, when: $how == madvise}]' >case.yaml
fabdiag lint case.yaml -D how=munmap
exits "-D may narrow a variable" 0
sed -i 's/== madvise/== brk/' case.yaml
fabdiag lint case.yaml -D how=brk
exits "or give it the word" 0

refuses "a provider" 1 "did you mean 'shm'?" 'providers: [tcp, smh]' "$idle"
refuses "a provider in capitals" 1 "did you mean 'shm'?" 'providers: SHM' "$idle"
refuses "a provider that is not built in" 1 "did you mean 'gni'?" 'providers: gin' "$idle"
refuses "a layer" 1 "did you mean 'ofi_rxm'?" 'providers: tcp;ofi_rmx' "$idle"
refuses "a layer without its prefix" 1 "did you mean 'ofi_rxm'?" 'providers: tcp;rxm' "$idle"
refuses "layers in the wrong order" 1 "did you mean 'tcp;ofi_rxm'?" 'providers: ofi_rxm;tcp' "$idle"
refuses "two providers joined as layers" 1 "list several as" 'providers: tcp;shm' "$idle"
refuses "a provider in the matrix" 1 "did you mean 'verbs'?" 'matrix: {p: [tcp, [verb]]}' 'providers: $p' "$idle"
refuses "providers from no variable" 1 "no matrix variable" 'providers: $p' "$idle"
refuses "providers without brackets" 1 "list several as" 'providers: tcp, shm' "$idle"
refuses "a provider in FI_PROVIDER" 1 "did you mean 'shm'?" 'env: {FI_PROVIDER: "^udp,smh"}' "$idle"
for name in FI_SHM_DISABLE_CMAA FI_SMH_DISABLE_CAM fi_shm_disable_cma IF_SHM_DISABLE_CMA; do
    refuses "$name" 1 "did you mean 'FI_SHM_DISABLE_CMA'?" "env: {$name: 1}" "$idle"
done
refuses "a variable without its layer's prefix" 1 "'FI_OFI_RXM_SAR_LIMIT'?" 'env: {FI_RXM_SAR_LIMIT: 1}' "$idle"
accepts "the names of other builds, and those that are like none" "$idle" \
    'providers: [psm, psm3, sm2, net, lnx, acme, verbs;ofi_rxd]' \
    'env: {FI_CXI_RX_MATCH_MODE: hybrid, FI_SM2_TX_SIZE: 1, FI_TCP_MAX_SAVED: 1, FI_ACME_DEPTH: 1, PSM2_TIMEOUT: 1}'

accepts "a name is legal while nothing is like it" 'providers: stritc' "$idle"
FI_PROVIDER_PATH=$BUILD/t/strict refuses "but not beside a provider that is loaded" 1 "did you mean 'strict'?" \
    'providers: stritc' "$idle"
FI_PROVIDER_PATH=$BUILD/t/strict accepts "whose own name is legal" 'providers: strict' "$idle"

write_passing case.yaml 'providers: smh'
for command in 'run -p shm' list 'report -p shm --out report'; do
    # shellcheck disable=SC2086 # its words
    fabdiag $command case.yaml
    exits "$command refuses a misspelt name too" 2 "case.yaml:4:12: libfabric has no provider 'smh'"
done

write_passing case.yaml
FI_SHM_DISABLE_CMAA=1 run_cases -p shm case.yaml
exits "an inherited variable gets a warning" 0 "ignores FI_SHM_DISABLE_CMAA; did you mean 'FI_SHM_DISABLE_CMA'?"

refuses "\$ranks outside the steps, where it is not known" 2 "needs 'ranks' to be a number" \
    'ranks: all' 'timeout: $ranks * 30s' "$idle"
write_passing case.yaml 'timeout: $ranks * 30s'
run_cases -p shm case.yaml
results_are "and where it is" '.cases[0].verdict' pass

cat >case.yaml <<'END'
matrix: {n: [0, 1, 2]}
steps:
  - repeat: {times: $n == 1, steps: [sleep: 1ms]}
  - parallel: [[{sleep: 1ms, when: $n == 2}]]
END
run_cases -p shm case.yaml
results_are "a case in which no step ran is no pass" '[.cases[].verdict]' '["skip","pass","pass"]'
contains "and says so" "$(<stdout)" "no step ran"

done_testing
