#!/bin/bash
# `fabdiag explore` on shm, whose truncation hang is in every libfabric from 1.15 to 2.6.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tasks.sh
. "$TOP/t/tasks.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"

explore() { fabdiag explore -p shm --json results.json "$@"; }
# drawn_in RECORDING: by id, the texts of the scenarios.
drawn_in() {
    jq -s 'map(.data | select(.id // "" | test("^explore/[0-9]+$")) | select(.source) | {(.id): .source}) | add' "$1"
}
# agreement RECORDING RECORDING: the set of answers to "is it the same?", for the ids that both have.
agreement() {
    jq -sc '. as [$a, $b] | [$a | keys[] | select($b[.]) | $a[.] == $b[.]] | unique' <(drawn_in "$1") <(drawn_in "$2")
}

explore --scenarios 12 --record first.jsonl
exits "away from the known defects, it finds nothing" 0 "exploring shm of libfabric"
results_are "and says what it did" '[.format, .summary.drawn, .summary.pass > 0, .findings, (.avoided | index("shm-truncation-spins") != null)]' \
    '["fabdiag-explore/1",12,true,[],true]'
check "no empty folder is left" test ! -e findings
results_are "the stored sample has no field that today's report lacks" \
    "$(jq -c keys "$TOP/t/formats/explore-1.json") - keys" '[]'
explore --scenarios 4 --record again.jsonl
is "a seed gives the same scenarios" "$(agreement first.jsonl again.jsonl)" "[true]"
explore --scenarios 4 --seed 2 --record other.jsonl
is "and another seed others" "$(agreement first.jsonl other.jsonl)" "[false]"
explore --scenarios 6 --focus mr-cache --record other.jsonl
contains "they keep to a focus" "$(drawn_in other.jsonl)" "- register:"

explore --scenarios 6 --focus atomic --record other.jsonl
contains "atomics are one" "$(drawn_in other.jsonl)" "- atomic:"
results_are "and none makes its scenario a skip" '[.summary.skip, .findings]' '[0,[]]'

known_without shm-truncation-spins >others.yaml
explore --no-known --known others.yaml --focus rendezvous -x --duration 10min --out "my findings" --set deadline.watchdog=500ms
exits "without its trigger, the truncation hang is found" 1 "wrote my findings/shm-hang-1-"
results_are "and shrunk to a few steps, which always fail" \
    '.findings[0] | [.kind, .steps <= 4, .drawn_steps > .steps, .failures > 15, .confirmed, (.traits | index("long-truncation") != null)]' \
    '["hang",true,true,true,true,true]'
contains "the summary leads on to a bug report" "$(<stdout)" "report -p shm"
finding=$(jq -r '.findings[0].file' results.json)
contains "the file has its rate" "$(<"$finding")" "of 2"
run_cases -p shm --set deadline.watchdog=500ms "$finding"
results_are "it is an ordinary scenario, which fails alike" '.cases[0] | [.verdict, .kind]' '["fail","hang"]'
fabdiag run -p sockets "$finding"
exits "and passes where that defect is not" 0

contains "a finding is noted as fabdiag's" "$(<"my findings/.fabdiag-written")" "${finding##*/}"
echo '# mine' >>"$finding"
cp "$finding" edited
explore --no-known --known others.yaml --focus rendezvous -x --duration 10min --out "my findings" --set explore.shrink-time=1ms --set deadline.watchdog=200ms
check "once edited, it is not replaced" cmp edited "$finding"
results_are "and the new one gets another name" ".findings[0].file | . != \"$finding\" and endswith(\".yaml\")" true

run_job 4 explore -p shm --scenarios 8 --record job.jsonl --json results.json
exits "it runs on a job" 0
is "where each scenario takes one group" "$(jq -s -c '[.[].data | select(.source) | .groups] | unique' job.jsonl)" "[1]"

rm stderr results.json
setsid "$FABDIAG" explore -p shm --duration 1h --json results.json >stdout 2>stderr &
session=$!
eventually grep -qs exploring stderr
kill -TERM "$session"
wait "$session"
status=$?
exits "a signal ends it" 143
results_are "with the report so far" '.stopped != null' true
is "and no process" "$(session_processes "$session")" ""

"$FABDIAG" explore -p shm --no-known --known others.yaml --focus rendezvous --duration 10min --json results.json 2>stderr >stdout &
session=$!
eventually grep -q 'shrinking it' stderr
kill -TERM "$session"
wait "$session"
check "a failure that is being shrunk is not lost" test -s "$(jq -r '.findings[0].file' results.json)"

open_terminal "fabdiag explore -p shm --tui --scenarios 6"
shows "the live view shows it" '^fabdiag shm' FINISHED ' [1-9][0-9]* pass' 'q Quit'
press q
shows "and then the summary" '^0 findings on shm' '^exit 0'

explore --focus cancle
exits "a misspelt subject" 2 "did you mean 'cancel'"
explore --seed -1
exits "a bad seed" 2 "--seed takes a number"
explore --duration soon
exits "a bad duration" 2 "--duration"
explore -p shm,tcp
exits "two providers" 2 "one provider at a time"
explore --out others.yaml
exits "a file for a folder" 2 "others.yaml"
sed 's/triggers: \[truncation-lengths/triggers: [peek + truncaton/' others.yaml >wrong.yaml
explore --no-known --known wrong.yaml
exits "a misspelt trait" 2 "did you mean 'truncation'"
contains "has its place" "$(<stderr)" "wrong.yaml:$(grep -n -m1 truncaton wrong.yaml | cut -d: -f1):"

is "the man page defines every trait" \
    "$(comm -23 <(grep -oP '\] = "\K[a-z-]+' "$TOP/src/explore/traits.c" | sort || echo none) \
        <(grep '^.It Cm' "$TOP/man/fabdiag-explore.1" | tr ' ' '\n' | sort -u))" ""

done_testing
