#!/bin/bash
# What `run --tui` shows, and what its keys do to a run, in a real terminal.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"

cp "$TOP/examples/soak.yaml" .
open_terminal "fabdiag run --tui -p tcp -D length=1h --set view.interval=100ms --json results.json soak.yaml"
shows "the first screen has the overview, the case and the ranks" \
    "^fabdiag tcp.*libfabric $(libfabric_version)" '0/1 +(59:..|1:00:00) left +0 pass +0 fail' \
    '^Case +soak\[length=1h\]' '^Rate +[1-9][0-9.]* .B/s' '^ +4 .* running' '^\? Help .* q Quit'
press c
shows "the other columns are a key away" 'DROP +RESENT +REG +HITS +PINNED'
press c 3
shows "the scenario has its current steps marked" 'now> +14 +- - stream'
press 4
shows "the heat map has traffic only where a stream is" '^ +0 \. +\. +[^. ].*[^. ] +\.$' '^ +2 (\. *){5}$'
press 5
shows "the latencies have percentiles" 'p50 [0-9.]+ .s .*p99 '
press 6
shows "the NICs are listed" '^ lo +loopback'
press '?'
shows "the help lists the keys" 'k F9 +kill it'
press Escape
shows "Esc closes it" '^ lo +loopback'

press 1 Down Down f
shows "a frozen rank's peer stands out, and says what it waits for" '^ +2 .* frozen' '^! +0 .* stalled' \
    '^! rank 0 .* has waited .* rank 2' 'rank 2 \(.*\) is frozen'
check "a rank that does not need it goes on" eventually screen_matches '^ +4 .* running'
press / s t a l l Enter
check "a filter hides the other ranks" eventually screen_lacks '^ +4 .* running'
shows "and keeps those that match" '^! +0 .* stalled'
press Enter
shows "one rank has its operations, peers and NIC" 'x acknowledgement from rank 2' '^ +2 +[0-9.k]+ +[1-9]' \
    '^NICs of the domain lo'
press End
shows "and its events and log" '^Last events' "libfabric's log"
press Escape
shows "Esc leads back" 'STATE +CALL'
press Escape
shows "and then clears the filter" '^ +4 .* running'
press Home Down Down f
check "after a thaw, all recover" eventually screen_lacks 'stalled|frozen'
press Down Down p
shows "a rank is paused" '^ +4 .* paused' '^! +1 .* stalled' 'p Resume'
press p
check "and resumed" eventually screen_lacks 'stalled|paused'
press k
shows "a kill is asked about" '^Kill rank 4\?'
press y
shows "and done" '^ +4 .* killed' 'rank 4 \(.*\) was killed'
press k
shows "a restarted rank is served again" '^ +4 .* running'
press I
check "the order can be inverted" eventually eval 'screen | sed -n 8p | grep -qE "^ +4 "'
press n
shows "a case can be skipped, and the view stays" FINISHED '1 skip'
press q
shows "then q prints the summary" '1 case was disturbed by hand' '^exit 0'
results_are "the results say what was done" '.cases[0] | [.verdict, .disturbed]' \
    '["skip",["rank 2 frozen","rank 2 thawed","rank 4 paused","rank 4 resumed","rank 4 killed","rank 4 restarted","skipped"]]'

cat >late.yaml <<'END'
timeout: 1s
steps:
  - recv: {rank: 1, id: incoming, size: 8, tag: 7}
  - send: {rank: 0, to: 1, size: 8, tag: 7}
  - wait: {for: incoming, within: 500ms}
END
write_failing bad.yaml
open_terminal "fabdiag run --tui --hold -p shm --set view.interval=100ms --json results.json late.yaml bad.yaml"
shows "--hold waits before the first step" HELD 'before line 3'
press s
shows "s runs one step" 'before line 4' '^! rank 1 .* has waited [2-9]\..s for its receive of 8 bytes, tag 7'
press 3
shows "the next one is marked" 'next> +4 +- send'
press Space
shows "deadlines stopped meanwhile" FINISHED '1 pass +1 fail'
press 2 End Enter
shows "Enter opens a failure's explanation" '^wrong-result ' '^at +bad.yaml:4' '^expected +FI_ECANCELED'
press r
shows "a case can be run again after the end" '1 pass +2 fail' FINISHED
press q
shows "the exit code is the run's" '^exit 1'
results_are "only the cases that were touched are marked" '[.cases[] | .id, .disturbed]' \
    '["late",["held"],"bad",null,"bad",["rerun"]]'

echo 'steps: [recv: {rank: 1, id: never, size: 8}, wait: {for: never, within: 50s}]' >waits.yaml
open_terminal "fabdiag run --tui -p shm waits.yaml"
eventually screen_matches ' 1 .* (waiting|stalled)'
press Down k y 2
shows "an operation that a kill cuts off is no failure" FINISHED '1 skip\*.* cut off'
press q

done_testing
