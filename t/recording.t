#!/bin/bash
# `run --record`, and replaying what it wrote, now or in an earlier release.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"

cp "$TOP"/t/formats/recording-1.{yaml,jsonl} .
mv recording-1.jsonl old.jsonl
run_cases -p shm --record new.jsonl --set view.interval=100ms --set view.stall=100ms --set run.jobs=1 \
    recording-1.yaml
exits "recording leaves the exit code alone" 1
results_are "the first line has the format" '.format // empty' fabdiag-recording/1 new.jsonl
is "the recording has the results" "$(jq -cS 'select(.event == "case_ended") | .data' new.jsonl)" \
    "$(jq -cS '.cases[]' results.json)"

fields() { jq -r '.event as $event | paths | map(strings | sub("^[0-9]+$"; "N")) | "\($event) \(join("."))"' "$1" | sort -u; }
is "it has every field that the stored sample has" "$(comm -13 <(fields new.jsonl) <(fields old.jsonl))" ""

for file in old.jsonl new.jsonl; do
    fabdiag top -b -d 100ms $file
    exits "$file replays" 0
    contains "with its stall" "$(<stdout)" "for its receive of 8 bytes from rank 0, tag 5"
    contains "and its failure" "$(<stdout)" "FAIL  starved on shm: "
done

fabdiag top -b old.jsonl
mv stdout clean
{ printf '\xef\xbb\xbf'; sed 's/$/\r/' old.jsonl; echo; } >saved.jsonl
fabdiag top -b saved.jsonl
is "a byte-order mark and CRLF change nothing" "$(<stdout)" "$(<clean)"
iconv -f UTF-8 -t UTF-16 old.jsonl >wide.jsonl
fabdiag top -b wide.jsonl
is "nor does UTF-16" "$(<stdout)" "$(<clean)"
sed '3i {"event":"from_a_later_version","t":0,"data":{}}' old.jsonl >later.jsonl
fabdiag top -b later.jsonl
is "nor does an unknown event" "$(<stdout)" "$(<clean)"

head -c "$(($(wc -c <old.jsonl) * 2 / 3))" old.jsonl >cut.jsonl
fabdiag top -b cut.jsonl
exits "a recording that was cut replays" 0
contains "up to the cut" "$(<stdout)" "CUT SHORT"

"$FABDIAG" run -p shm --record killed.jsonl --set view.interval=20ms "$TOP/examples/soak.yaml" &>/dev/null &
eventually grep -qs '"running"' killed.jsonl
kill -TERM $!
wait $!
fabdiag top -b killed.jsonl
contains "it is written as the run goes" "$(<stdout)" "soak[length=60s]"

# refused NAME MESSAGE < FILE
refused() {
    cat >bad.jsonl
    fabdiag top -b bad.jsonl
    exits "$1" 2 "$2"
}
refused "an empty file is refused" "bad.jsonl:1:" </dev/null
refused "and results" "this is no recording" <results.json
refused "and a newer format" "needs a newer fabdiag" <<<'{"format":"fabdiag-recording/2"}'
refused "and damage in the middle" "bad.jsonl:3:" < <(sed '3s/^./?/' old.jsonl)

for value in null -1 4000000000000000 '"text"' '[[]]'; do
    jq -c "if .data then .data |= walk(if type == \"number\" or type == \"string\" then $value else . end) else . end" \
        old.jsonl >odd.jsonl
    fabdiag top -b -d 100ms odd.jsonl
    exits "a recording whose values are all $value does no harm" 0
done

open_terminal "fabdiag top old.jsonl"
shows "a replay plays" 'replay x1'
press ']' ']'
shows "faster" 'x4' FINISHED '1 pass +1 fail'
press s g
shows "it seeks back" '0:00/0:0. paused' '0 pass +0 fail'
press Right Right
shows "and on" '0:02/0:0. paused' '^Case +starved' '^! +1 .* stalled'
press G 2 End Enter
shows "a failure's explanation is in it" '^timeout ' 'recording-1.yaml:[0-9]+'
press q
shows "q leaves" '^exit 0'

done_testing
