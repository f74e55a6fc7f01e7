#!/bin/bash
# fabdiag report: its programs compile, show real defects of libfabric 1.17, and pass without them.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

version=$(libfabric_version)
[[ $version == 1.17.* ]] || skip_all "these are the defects of libfabric 1.17, not of $version"
ulimit -c 0

# compiles FOLDER
compiles() {
    capture "${CC:-cc}" -Wall -Wextra -Werror -o "$1/reproduce" "$1/reproduce.c" -lfabric
    exits "$1 compiles" 0
}

# ends_with NAME CODE PATTERN: of the last program.
ends_with() {
    # shellcheck disable=SC2053 # a pattern is meant
    if [[ "$status $(tail -n 1 stdout)" == "$2 "$3 ]]; then
        pass "$1"
    else
        fail "$1" "expected: exit $2 $3" "     got: exit $status $(<stdout)" "$(<stderr)"
    fi
}

# --- A crash, a corruption and a hang ---

cat >known.yaml <<END
- {id: late-read, provider: shm, versions: 1.17, cases: [closed-sender], kinds: [corrupt],
   summary: It reads late., evidence: This test.}
END
fabdiag report -p shm,tcp --known known.yaml --out new/bugs --json index.json \
    "$SCENARIOS/defects/closed-sender.yaml"
exits "a scenario that fails is reported" 0
results_are "each failure has a folder" '[.format, (.reports[] | .folder, .kind, .defect)]' \
    '["fabdiag-report/1","new/bugs/closed-sender-shm","corrupt","late-read","new/bugs/closed-sender-tcp-ofi-rxm","crash",null]' \
    index.json
mv new/bugs/closed-sender-shm corruption
mv new/bugs/closed-sender-tcp-ofi-rxm crash
is "with three files" "$(cd crash && echo *)" "report.md reproduce.c scenario.yaml"
check "the scenario is copied" cmp crash/scenario.yaml "$SCENARIOS/defects/closed-sender.yaml"
for part in "libfabric: $version" "Provider: tcp;ofi_rxm" "killed by SIGSEGV" "libfabric.so.1(" "- close: 0"; do
    contains "the summary has '$part'" "$(<crash/report.md)" "$part"
done
contains "and names a known defect" "$(<corruption/report.md)" "It reads late."
lacks "a program has no helper that it does not need" "$(<crash/reproduce.c)" fi_mr_reg

compiles crash
capture crash/reproduce
ends_with "the crash shows" 1 "crash: rank 1 died (Segmentation fault) in fi_*"
contains "with a backtrace" "$(<stderr)" libfabric.so.1

compiles corruption
capture bash -c "cd corruption && $(jq -r '.reports[0].command' index.json)"
ends_with "the corruption shows, by the report's own command" 1 "corrupt: rank 1's receive of 1048576 bytes *"
capture corruption/reproduce sockets
ends_with "and not on a sound provider" 0 "ok: *"
capture corruption/reproduce nonesuch
ends_with "a missing provider is no failure" 2 "cannot run: *"

FI_SHM_TX_SIZE=512 run_cases -p shm,tcp "$SCENARIOS/defects/truncate-long.yaml"
fabdiag report -p shm --out hang results.json
exits "so is a failure in results" 0
contains "with their settings" "$(<hang/reproduce.c)" '{"FI_SHM_TX_SIZE", "512"}'
compiles hang
capture hang/reproduce
ends_with "the hang shows" 1 "hang: rank 1 is stuck in fi_*"

# --- Other failures, and what is left behind ---

# pretend FILTER: results.json, as if every case had failed.
pretend() {
    jq '.cases[] |= . + {verdict: "fail", kind: "wrong-result"} | '"$1" results.json >pretended.json
}

cat >slow.yaml <<END
matrix:
  time: [10ms, 1h]
steps:
  - recv: {rank: 1, id: never, size: \$inject_size + 1, tag: 1}
  - freeze: 0
  - wait: {for: never, within: \$time}
END
run_cases -p shm --case 'slow[time=10ms]' slow.yaml
fabdiag report --out timeout results.json
contains "a variable has the run's value" "$(<timeout/reproduce.c)" ".size = 4097,"
compiles timeout
capture timeout/reproduce
ends_with "a timeout shows" 1 "timeout: rank 1's receive of 4097 bytes * did not complete"
capture bash -c "cd timeout && ${FABDIAG%/*}/$(grep '^fabdiag run' timeout/report.md)"
contains "the summary's own run finds the case" "$status $(<stdout)" "not ok 1 - scenario[time=10ms] on shm"

pretend '.cases[0].id = "slow[time=1h]"'
fabdiag report --out endless pretended.json
compiles endless
setsid env --default-signal=HUP endless/reproduce >stdout &
program=$!
end_program() { kill -KILL "$program" 2>/dev/null; }
has_frozen_rank() { pgrep -s "$program" -r T >/dev/null; }
has_no_process() { [[ -z $(session_processes "$program") ]]; }
at_exit end_program
eventually has_frozen_rank
mapfile -t processes < <(session_processes "$program")
is "a running program has its files" "$(shm_files /dev/shm "${processes[@]}" | wc -l)" 2
{ end_program && wait "$program"; } 2>/dev/null
check "a killed one leaves no process" eventually has_no_process
is "and no file" "$(shm_files /dev/shm "${processes[@]}")" ""

# --- Every step, where nothing is wrong ---

run_cases -p tcp "$SCENARIOS/exported.yaml"
each_case_passes "in fabdiag"
pretend '.cases[].variables = {inject_size: 64}'
fabdiag report --out sound pretended.json
exits "nothing in them is refused" 0
for folder in sound/*; do
    compiles "$folder"
    capture "$folder/reproduce"
    ends_with "$folder passes" 0 "ok: *"
done

# --- Text stays text ---

cat >hostile.yaml <<'END'
name: "*/ ../<b>"
about: "*/ #error injected /* ??/\n```\n<script> \e[2J \u202e expect_olen \\"
env: {NOTE: "\"}; ??/ %s\n\\"}
steps:
  - recv: {rank: 1, id: "*/\"??/ cancel", size: 8, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  # ```
  - wait: {for: "*/\"??/ cancel", expect: FI_ECANCELED}
END
fabdiag report -p shm --repeat 2 --out hostile hostile.yaml
contains "--repeat gives a rate" "$(<hostile/report.md)" "in 2 of 2 runs"
compiles hostile
capture hostile/reproduce
ends_with "a wrong result shows, despite hostile text" 1 "wrong-result: * ended with success, which its wait does not allow"
contains "a variable keeps its value" "$(<hostile/reproduce.c)" '{"NOTE", "\"}; \?\?/ %s\012\\"}'
contains "markup is escaped" "$(<hostile/report.md)" '\` \<script\>'
contains "a fence is longer than any inside it" "$(<hostile/report.md)" '````yaml'
lacks "no control character is passed on" "$(cat hostile/{report.md,reproduce.c})" $'\e'

# --- Refusals ---

cat >refused.yaml <<END
endpoint: {churn: true}
steps:
  - recv: {rank: 1, id: r, size: 8, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - wait: {for: r, expect: FI_ECANCELED}
  - pingpong: {between: [0, 1], size: 8}
  - recv: {rank: 1, size: 8, count: \$r.failed}
  - check: \$r.ok == 1
END
fabdiag report -p shm --out hostile refused.yaml
exits "a key is refused by name" 2 "refused.yaml:1:19: cannot export the key 'churn'"
exits "so is a step" 2 "refused.yaml:6:5: cannot export the step 'pingpong'"
exits "and a result" 2 "refused.yaml:7:5: cannot export the step 'recv', which depends on \$r.failed"
lacks "but not a check that did not fail" "$(<stderr)" "'check'"
contains "the summary is still written" "$(<hostile/report.md)" "cannot export the step 'pingpong'"
check "and an earlier program is removed" test ! -e hostile/reproduce.c
printf 'steps:\n  - check: 1 == 2\n  - repeat: {times: 100000, steps: [recv: {rank: 1, size: 8}]}\n' >vast.yaml
fabdiag report -p shm --out vast vast.yaml
exits "a check that failed is refused" 2 "vast.yaml:2:5: cannot export the step 'check'"
exits "and so are too many operations" 2 "cannot export the step 'recv': a program holds at most"

# usage_error PART ARGUMENT...
usage_error() {
    fabdiag report "${@:2}"
    exits "report ${*:2}" 2 "$1"
}
write_passing good.yaml
usage_error "nothing to report" -p shm --out nothing good.yaml
usage_error "nothing to report" --out nothing results.json
usage_error "no case that -p and --case select" --case other --out nothing pretended.json
usage_error "leave out --libfabric ." --libfabric . --out nothing pretended.json
usage_error "needs --out" good.yaml
usage_error "needs a scenario" --out nothing
usage_error "is no writable folder" --out good.yaml/below good.yaml
usage_error "would overwrite" --json pretended.json --out nothing pretended.json
usage_error "not what 'fabdiag run --json' writes" --out nothing index.json
usage_error "name a finding's own file" --out nothing "$TOP/t/formats/explore-1.json"
check "none of them creates the folder" test ! -e nothing
fabdiag report -p nonesuch --out nothing good.yaml
exits "no such provider is exit 3" 3 "no provider 'nonesuch'"

done_testing
