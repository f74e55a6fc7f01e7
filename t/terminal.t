#!/bin/bash
# The report for people, on a real pseudo-terminal and off one.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

write_passing good.yaml
write_failing bad.yaml
write_passing elsewhere.yaml 'providers: [gni]
name: "elsewhere\e]0;title\a"'

# on_terminal ARGUMENT...
on_terminal() {
    SHELL=$BASH capture script -qec "$(printf '%q ' "$FABDIAG" run -p shm "$@")" /dev/null </dev/null
}

export TERM=xterm
on_terminal good.yaml bad.yaml elsewhere.yaml
exits "the exit code is the same" 1
screen=$(<stdout)
lacks "a terminal gets no TAP" "$screen" "TAP version"
contains "a pass is green" "$screen" $'\e[32m  pass'
contains "a failure is red" "$screen" $'31m  FAIL'
contains "there is a progress bar" "$screen" "] 2 of 3, 1 failed"
contains "which is erased" "$screen" $'3 of 3, 1 failed\r\e[K'
contains "a failure has its place" "$screen" bad.yaml:4
contains "and its rerun command" "$screen" "run -p shm --case bad bad.yaml"
contains "a skip has its reason" "$screen" "not for shm"
contains "the summary closes it" "$(tail -n 1 stdout)" "1 passed, 1 failed, 1 skipped, 0 known"
lacks "a name cannot drive the terminal" "$screen" $'\e]0;'

NO_COLOR=1 on_terminal good.yaml
contains "NO_COLOR keeps the report" "$(<stdout)" "  pass  good"
is "and drops the colours" "$(grep -c $'\e\\[[0-9;]*m' stdout)" 0

TERM=dumb on_terminal good.yaml
lacks "a dumb terminal gets no escape sequence" "$(<stdout)" $'\e'

on_terminal --format tap good.yaml
contains "--format tap on a terminal" "$(<stdout)" "ok 1 - good on shm"

fabdiag run -p shm --format pretty good.yaml
contains "--format pretty into a file" "$(<stdout)" "  pass  good"
lacks "has no escape sequence" "$(<stdout)" $'\e'

done_testing
