#!/bin/bash
# fabdiag watch explains each way in which t/programs/pair.c goes wrong.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

export IPATH_NO_BACKTRACE=1 # or a library of Debian's libfabric turns SIGTERM into exit 1
PAIR=$BUILD/t/programs/pair
IDLES="polls with nothing outstanding; it may be waiting outside libfabric, as in MPI_Finalize"
findings() { jq -r '.findings[] | "\(.kind): \(.message)"' results.json | sed -E "s/ \($HOSTNAME\)//; s/[0-9.]+ m?s\b/T/"; }

# explains PROVIDER WAY FINDING...
explains() {
    rm -f results.json
    fabdiag watch --stall 1s --on-stall exit --json results.json -- "$PAIR" "$1" "$2"
    is "$2 on $1" "$status $(findings | sort)" "1 $(printf '%s\n' "${@:3}" | sort)"
}

for provider in tcp shm; do
    explains $provider wrong-tag "waiting: rank 1 waits for tag 8888 from rank 0, 1 MiB, posted T ago" \
        "unmatched: rank 0 has sent 1 MiB with tag 7777 to rank 1, which no posted receive allows: only the tag differs"
done
contains "the text says it too" "$(<stderr)" "rank 1 ($HOSTNAME) waits for tag 8888"
results_are "the JSON has the operations" '[.ranks[] | .rank, .state, (.outstanding[] | .op, .peer, .tag, .size, .age_s >= 1)]' \
    '[0,"waiting","send",1,7777,1048576,true,1,"waiting","recv",0,8888,1048576,true]'
mapfile -t pids < <(jq '.ranks[].pid' results.json)
is "no rank or file of shm is left" "$(ps -o stat= "${pids[@]}" | sed /^Z/d)$(shm_files /dev/shm "${pids[@]}")" ""
fields() { jq -r 'paths | map(strings) | join(".")' "$1" | sort -u; }
is "it has the fields of the stored sample" "$(comm -13 <(fields results.json) <(fields "$TOP/t/formats/watch-1.json"))" ""

explains tcp small-wrong-tag "waiting: rank 1 waits for tag 2 from rank 0, 8 bytes, posted T ago" \
    "unmatched: rank 0 has sent 8 bytes with tag 1 to rank 1, which no posted receive allows: only the tag differs" "quiet: rank 0 $IDLES"
explains tcp wrong-endpoint "waiting: rank 1 waits for tag 5 from any rank, 1 MiB, posted T ago" \
    "unmatched: rank 0 has sent 1 MiB with tag 5 to rank 1, which no posted receive allows: only the endpoint differs"
explains tcp facing "unmatched: rank 0 has sent 1 MiB with tag 3 to rank 1, which no posted receive allows" \
    "unmatched: rank 1 has sent 1 MiB with tag 3 to rank 0, which no posted receive allows" \
    "cycle: ranks 0-1 wait for each other in a cycle: 0 -> 1 -> 0"
fabdiag watch --stall 1s --on-stall exit -- "$PAIR" tcp testing
contains "ranks that poll now and then are no proof of a cycle" "$(<stderr)" "so they may just be computing"
explains tcp killed "died: rank 1 has died" "waiting: rank 0 waits for tag 4 from rank 1, 8 bytes, posted T ago"
contains "a death is reported at once" "$(head -n 1 stderr)" "a rank has died"
explains tcp probing "waiting: rank 1 probes for tag 6 from any rank, first T ago" "quiet: rank 0 $IDLES"
explains tcp suppressed "unknown: ranks 0-1 may wait for something unknown: some operations get no completion in a queue"
explains tcp one-sided "waiting: rank 0 waits for a read of 64 bytes at rank 1, posted T ago" \
    "waiting: rank 0 waits for an atomic of 16 bytes at rank 1, posted T ago" \
    "quiet: rank 1 has not called libfabric for T; it may just be computing"

fabdiag watch --stall 1s --on-stall exit --json results.json -- "$PAIR" shm stuck
is "a call that does not return" "$(findings | head -n 1)" "stuck: rank 0 is stuck in fi_tsend, which has not returned for T"
fabdiag watch --stall 1s --on-stall exit --json results.json -- "$PAIR" tcp crowded
results_are "what is not listed is counted, and said to be unknown" \
    '[(.ranks[1] | .unlisted + (.outstanding | length)), any(.findings[]; .kind == "unknown")]' '[400,true]'

fabdiag watch --stall 500ms --json results.json -- "$PAIR" tcp computing
exits "a rank that computes is waited for" 0 "it may just be computing"
is "and nothing worse is said" "$(grep -ciE 'cycle|deadlock|points at' stderr)" 0
results_are "the end is in order" '[.reason, .findings, [.ranks[].state]]' '["end",[],["ended","ended"]]'
fabdiag watch --json results.json -- "$PAIR" tcp threads
results_are "more threads than the page has parts lose no completion" \
    '[.ranks[] | .completions, .outstanding, .unlisted]' '[502,[],0,502,[],0]'
is "a healthy program gets no word" "$status $(<stderr)" "0 "

"$FABDIAG" watch --json results.json --record run.jsonl --set view.interval=100ms --set view.stall=200ms -- \
    "$PAIR" tcp one-sided 2>stderr &
wrapper=$!
shows_wait() { "$FABDIAG" top --run $wrapper -b -n 1 2>&1 | tee screen | grep -q 'for its .* rank 1'; }
check "top attaches, and shows whom a rank waits for" eventually shows_wait
kill -TERM $wrapper
wait $wrapper
is "SIGTERM ends it, with a report" "$? $(jq -r .reason results.json)" "143 signal"
contains "of the moment before" "$(<stderr)" "rank 0 ($HOSTNAME) waits for a read"
results_are "cancels and registrations are counted" 'select(.event == "sample") | .data.ranks[0] | [.[14], .[18]]' \
    '[1,1]' <(grep '"stalled"' run.jsonl | head -n 1)
fabdiag top -b -d 100ms run.jsonl
contains "the recording replays" "$(<stdout)" "rank 0 ($HOSTNAME) has waited"
lacks "and has no payload" "$(cat run.jsonl results.json)" SECRET

done_testing
