# shellcheck shell=bash
# A real terminal for the tests of the live view, after lib.sh. It runs a shell with job control.

terminal() { tmux -S "$SCRATCH/tmux" -f /dev/null -u "$@"; }

# LeakSanitizer's check at exit can spin for ever when a terminal hangs up meanwhile, so whatever
# outlives its terminal by a second is killed.
close_terminal() {
    local sessions left tries
    terminal kill-server 2>/dev/null
    [[ -s $SCRATCH/sessions ]] || return 0
    sessions=$(paste -sd, "$SCRATCH/sessions")
    rm "$SCRATCH/sessions"
    for ((tries = 0; tries < 20; tries++)); do
        mapfile -t left < <(session_processes "$sessions")
        ((${#left[@]})) || return 0
        sleep 0.05
    done
    kill -KILL "${left[@]}" 2>/dev/null
}
at_exit close_terminal
command -v tmux >/dev/null || missing_rig "the view's tests need tmux"

screen() { terminal capture-pane -p; }
coloured_screen() { terminal capture-pane -p -e; }
screen_matches() { screen | grep -qE -- "$1"; }
screen_lacks() { ! screen_matches "$1"; }
press() { terminal send-keys "$@"; }

# open_terminal COMMAND: in a fresh one of 80x24. The command's code is printed as "exit N".
open_terminal() {
    local earlier
    earlier=$(terminal list-sessions -F '#{session_id}' 2>/dev/null)
    terminal new-session -d -x 80 -y 24 -c "$PWD" \
        env -u LC_ALL LANG=C.UTF-8 PS1='$ ' HISTFILE= "PATH=$BUILD:$PATH" bash --norc
    [[ -z $earlier ]] || terminal kill-session -t "$earlier"
    terminal display-message -p '#{pane_pid}' >>"$SCRATCH/sessions"
    terminal set-option -s escape-time 0
    eventually screen_matches '^\$'
    type_line "$1"
}

type_line() {
    press -l "clear; $1; echo exit \$?"
    press Enter
}

# shows NAME PATTERN...: waits for each in turn.
shows() {
    local pattern
    for pattern in "${@:2}"; do
        eventually screen_matches "$pattern" && continue
        fail "$1" "expected: $pattern" "$(screen)"
        return
    done
    pass "$1"
}

# The process that the terminal's shell waits for.
foreground_process() { pgrep -P "$(terminal display-message -p '#{pane_pid}')"; }

# terminal_is_restored NAME: the normal screen, a cursor, and lines that are edited and echoed.
terminal_is_restored() {
    rm -f modes
    type_line 'stty -a >modes'
    eventually test -s modes
    is "$1" "$(terminal display-message -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}') $(
        grep -oE -- '-?\b(icanon|echo)\b' modes | xargs)" "0 1 0 icanon echo"
}
