#!/bin/bash
# The live view on small, plain and interrupted terminals, and without one.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"

echo 'steps: [stream: {rank: 0, to: 1, size: 1KiB, duration: 1h, window: 1}]' >endless.yaml
run="fabdiag run --tui -p shm --set view.interval=100ms endless.yaml"
colour=$'\e''\[([0-9]+;)*[34][0-7]m'

start() {
    open_terminal "$1 $run"
    shows "$1 it starts" '^ +1 .* running'
    view=$(foreground_process)
    session=$(ps -o sid= -p "$view" | xargs)
}
only_the_shell_is_left() { [[ $(session_processes "$session" | wc -l) == 1 ]]; }
nothing_is_left() { [[ -z $(session_processes "$session") ]]; }

start ""
check "it has colour" grep -qE "$colour" <(coloured_screen)
check "and block characters" eventually screen_matches '█'
terminal resize-window -x 140 -y 40
shows "a wider terminal gets every column" 'CALL .* PINNED'
for size in 1x1 20x5 30x8 200x3; do
    terminal resize-window -x "${size%x*}" -y "${size#*x}"
    press 1 Enter 2 Enter 3 4 5 6 '?' 1
    sleep 0.15
done
terminal resize-window -x 80 -y 24
shows "it survives tiny ones" '^ +1 .* running' 'q Quit'
press C-z
shows "Ctrl-Z stops it" Stopped
terminal_is_restored "and restores the terminal"
type_line fg
shows "fg brings it back, and the run has come to no harm" '^ +1 .* running' '0 fail'
press C-c
shows "Ctrl-C ends the run" '1 not run' '^exit 130'
terminal_is_restored "and restores the terminal"
check "and leaves no process" eventually only_the_shell_is_left

start "NO_COLOR=1 LANG=C"
check "NO_COLOR leaves colour out" test -z "$(coloured_screen | grep -E "$colour")"
for key in 4:'from.to' 5:'p50' 1:'RANK'; do
    press "${key%:*}"
    eventually screen_matches "${key#*:}"
    is "without UTF-8, screen ${key%:*} is ASCII" "$(screen | tr -d '\n -~')" ""
done
press q
shows "q asks before it stops a run" '^Stop the run\?'
press q
shows "and then does" '^exit 130'
terminal_is_restored "and restores the terminal"

start "ulimit -c 0; ASAN_OPTIONS=handle_segv=0"
kill -SEGV "$view"
shows "the view crashes" 'exit 139'
check "that leaves no process" eventually only_the_shell_is_left
terminal_is_restored "and restores the terminal"

start ""
kill -KILL "$(pgrep -P "$view")"
shows "a crash of the job closes the view" 'the run was ended by SIGKILL' '^exit 137'
terminal_is_restored "and restores the terminal"

start ""
terminal kill-session
check "a terminal that goes away takes the run with it" eventually nothing_is_left

name=$'a\e]2;title\ab\e[2Jc'
write_failing "$name.yaml" 'about: "\e]2;title\a\u009b2J"'
open_terminal "fabdiag run --tui -p shm a*.yaml"
shows "control characters in a name are shown" FINISHED '^Case +a.+2;title.+b.+2Jc'
press 2 Enter
shows "and those in a text" '^about +.+2;title'
press 3
shows "and the scenario's file name" 'c\.yaml'
lacks "none is obeyed" "$(terminal display-message -p '#{pane_title}.')" title
press q

open_terminal "fabdiag run --tui -p nonesuch endless.yaml"
shows "an error before the start is printed as ever" "no provider 'nonesuch'" '^exit 3'
type_line "TERM=dumb $run"
shows "a dumb terminal is refused" 'cannot move its cursor' '^exit 2'
fabdiag run --tui -p shm endless.yaml </dev/null
exits "with no terminal, --tui says so" 2 "is not a terminal"
fabdiag top </dev/null
exits "and top points to --batch" 2 "top --batch"

done_testing
