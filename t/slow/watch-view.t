#!/bin/bash
# The live view of a watched program offers only what means something for one.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"

export IPATH_NO_BACKTRACE=1
"$FABDIAG" watch --stall 1s --json results.json --set view.stall=200ms -- "$BUILD/t/programs/pair" tcp wrong-tag 2>stderr &
wrapper=$!
stop_job() { kill $wrapper && wait $wrapper; }
at_exit stop_job
eventually grep -q "from rank 0" stderr

"$FABDIAG" top --run $wrapper -b -n 1 >first 2>&1
contains "the first sample knows the peers" "$(<first)" "from rank 0"
lacks "and calls none unknown" "$(<first)" unknown

open_terminal "fabdiag top --run $wrapper"
shows "there are four screens" '^ 1 Ranks  2 Waits  3 Heat map  4 NICs *$' ' stalled '
check "and no keys that steer" screen_lacks 'Hold|Pause|Freeze|Kill|Cases'
press k 5 Tab
shows "Tab goes on to the waits" 'WORKED +WAITED'
press '?'
shows "the help counts those screens" 'Tab 1-4'
check "and says nothing of steering" screen_lacks 'freeze|skip|latency'

done_testing
