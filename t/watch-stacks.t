#!/bin/bash
# The stacks in watch's report: of a crash, of a stall, and of a program that has no page.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

PROGRAMS=$BUILD/t/programs
# Some builds of libfabric bring a library that would end the program in a handler of its own.
export IPATH_NO_BACKTRACE=1 HFI_NO_BACKTRACE=1

# Without a shell's words on how it died.
watch() { { fabdiag watch --json results.json "$@"; } 2>/dev/null; }
# line PROGRAM WORD
line() { echo "$1.c:$(grep -nF "/* [$2]" "$TOP/t/programs/$1.c" | cut -d: -f1)"; }
place='.groups[0] | [.state, (first(.frames[] | select(.program)) | "\(.file | sub(".*/"; "")):\(.line)")] | join(" ")'

watch -- "$PROGRAMS/crashing" fault
if grep -qE 'built without libdw|ptrace_scope is [23]' stderr; then
    missing_rig "it needs libdw, and the right to trace"
fi
exits "a program still dies of its fault" 139 "has crashed at $(line crashing fault)"
results_are "whose frame is the innermost" '.groups[0].frames[0].function' fault

watch -- "$PROGRAMS/crashing" abort
is "abort" "$status $(jq -r "$place" results.json)" "134 crashed $(line crashing abort)"
watch -- "$PROGRAMS/crashing" overflow
is "an overflow of the stack" "$status $(jq -r "$place" results.json)" "139 crashed $(line crashing overflow)"
watch -- "$PROGRAMS/crashing" handler
is "the program's own handler runs, once" "$status $(<stdout) $(jq -r "$place" results.json)" \
    "139 handled crashed $(line crashing fault)"
watch -- "$PROGRAMS/crashing" recover
is "a program that recovers has not crashed" "$status $(<stdout) $(jq -c .groups results.json)" "0 recovered []"

watch --stall 500ms --on-stall exit -- "$PROGRAMS/pair" shm wrong-tag
results_are "at a stall, each rank is in a group with its source" \
    '[([.groups[].ranks[]] | sort), all(.groups[]; any(.frames[]; .function == "main" and .line > 0))]' '[[0,1],true]'

mkfifo fifo
rm results.json
"$FABDIAG" watch --stall 200ms -- "$PROGRAMS/places-O2" open fifo >stdout 2>stderr &
check "a program that never uses libfabric shows its stack too" \
    eventually grep -qF "sleeps in openat on fifo, at $(line places open)" stderr
: >fifo
wait $!
is "and runs on" "$?" 0

done_testing
