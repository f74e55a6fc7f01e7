#!/bin/bash
# `fabdiag top` on runs in progress, and on NICs.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"

runs=()
stop_runs() {
    ((${#runs[@]} == 0)) || { kill "${runs[@]}"; wait "${runs[@]}"; }
    runs=()
}
at_exit stop_runs

# start_run ARGUMENT...: sets run_file.
start_run() {
    FABDIAG_VIEW_INTERVAL=50ms "$FABDIAG" run -p shm "$@" &>>runs.log &
    runs+=($!)
    run_file=$XDG_STATE_HOME/fabdiag/$HOSTNAME-$!.run
    eventually test -s "$run_file"
}
batch_shows() { "$FABDIAG" top -b -n 1 "${@:2}" >stdout && grep -qE "$1" stdout; }

cat >hung.yaml <<'END'
timeout: 1h
steps:
  - recv: {rank: 1, id: never, size: 1MiB, tag: 8888, from: 0}
  - wait: {for: never, within: 1h}
END
start_run hung.yaml
is "only its owner can read a run file" "$(stat -c %a "${run_file%/*}" "$run_file" | xargs)" "700 600"
contains "a local run listens only on loopback" "$(jq -r .address "$run_file")" 127.0.0.1
check "--batch says who waits for what" eventually batch_shows \
    '^! rank 1 .* has waited .* for its receive of 1 MiB from rank 0, tag 8888 \(line 3\); rank 0 .* is idle'
is "in plain text" "$(tr -d '\n -~' <stdout)" ""
fabdiag top -b -n 3 -d 50ms
is "-n counts samples" "$status $(grep -c '^Case  hung' stdout)" "0 3"

jq '.token = "guess"' "$run_file" >forged.run
fabdiag top -b forged.run
exits "a wrong token is refused" 3 "refused the token"
is "and learns nothing" "$(<stdout)" ""

kill -STOP "${runs[0]}"
fabdiag top -b -n 1
exits "a run that is stopped is said not to answer" 3 "does not answer"
kill -CONT "${runs[0]}"

"$FABDIAG" top -b >logged &
runs+=($!)
open_terminal "fabdiag top"
shows "top attaches to the one run" '^Case +hung' '^! +1 .* stalled'
press f Space
shows "and steers it" '^ +0 .* frozen' HELD
press q
shows "q only leaves" '^exit 0'
check "its freeze and hold end with it, though another viewer stays" eventually batch_shows '^ +0 .* idle'
lacks "so the run is not held" "$(<stdout)" HELD

echo 'steps: [sleep: 50s]' >other.yaml
start_run other.yaml
fabdiag top -b
exits "with several runs, --batch lists them" 2 "hung.yaml"
check "--run chooses one" eventually batch_shows '^Case +other' --run "${runs[2]}"
fabdiag top -b --run 0
exits "or says that there is none" 3 "no run in progress has"
type_line "fabdiag top"
shows "the view offers a list" 'hung\.yaml' 'other\.yaml'
screen | grep -E '\.yaml' | head -n 1 | grep -q other || press Down
press Enter
shows "to choose from" '^Case +other'
stop_runs
shows "the view outlives the run" STOPPED 'interrupted by SIGTERM'
is "a run removes its file" "$(ls -A "$XDG_STATE_HOME/fabdiag")" ""

# Each result is large, so that they fill the socket of a viewer that does not read.
write_failing many.yaml "matrix: {n: [$(seq -s, 150)]}"
start_run --hold --set report.events=64 --json results.json many.yaml
open_terminal "fabdiag top"
shows "--hold waits for a viewer" HELD
press Space
eventually screen_lacks HELD
viewer=$(foreground_process)
kill -STOP "$viewer"
wait "${runs[0]}"
runs=()
results_are "a stalled viewer delays nobody" .summary.fail 150
kill -KILL "$viewer"

start_run other.yaml
kill -KILL "${runs[0]}"
wait "${runs[0]}" 2>/dev/null
runs=()
check "a killed run's file is not offered" batch_shows 'no run in progress' -d 10ms

port=sys/class/infiniband/mlx5_0/ports/1
mkdir -p $port/counters
echo '4: ACTIVE' >$port/state
echo InfiniBand >$port/link_layer
echo 7 >$port/counters/symbol_error
open_terminal "fabdiag top --set host.sysfs=sys"
shows "with no run, it shows the NICs and their errors" '^ mlx5_0.* InfiniBand' 'symbol_error +7'
echo 12 >count && mv count $port/counters/symbol_error
shows "and what has risen" 'symbol_error 12, of which 5 while watched'
press q
shows "and ends on q" '^exit 0'

done_testing
