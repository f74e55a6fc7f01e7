#!/bin/bash
# However a run ends, no process and no /dev/shm file of it remains.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

session=

stop_session() {
    local pid
    for pid in ${session:+$(session_processes "$session")}; do kill -KILL "$pid"; done
}
at_exit stop_session

has_ranks() {
    grep -q '^ok 1 ' stdout || return
    mapfile -t pids < <(session_processes "$session")
    mapfile -t files < <(shm_files /dev/shm "${pids[@]}")
    ((${#files[@]} >= 2))
}
has_no_processes() { [[ -z $(session_processes "$session") ]]; }
is_stopped() { [[ $(ps -o stat= -s "$session") == *T* ]]; }
has_frozen_rank() { has_ranks && is_stopped; }

# start FILE [READY]: returns once a first case has been reported and FILE's ranks are up.
start() {
    rm -f results.json
    : >stdout
    # A shell starts its background jobs with SIGINT ignored, and nohup with SIGHUP.
    setsid env --default-signal=INT,HUP "$FABDIAG" run -p shm --set run.jobs=1 --json results.json \
        first.yaml "$1" last.yaml >stdout 2>stderr &
    session=$!
    check "$1 has ranks with files in /dev/shm" eventually "${2:-has_ranks}"
}

finish() {
    wait "$session" 2>/dev/null
    status=$?
}

nothing_remains() {
    is "$1 leaves no process" "$(session_processes "$session")" ""
    is "$1 leaves no file" "$(shm_files /dev/shm "${pids[@]}")" ""
    session=
}

write_passing first.yaml
write_passing last.yaml
echo 'steps: [fork: {rank: 0, child: linger}, sleep: 1s, kill: 1]' >passing.yaml
echo 'steps: [sleep: 1s, freeze: 1, check: 1 == 2]' >failing.yaml
printf 'timeout: 1h\nsteps: [freeze: 1, sleep: 10min]\n' >endless.yaml

start passing.yaml
finish
exits "a pass" 0
nothing_remains "a pass with a killed rank and a lingering child"

start failing.yaml
finish
exits "a failure" 1
nothing_remains "a failure with a frozen rank"

for signal in INT TERM HUP; do
    start endless.yaml has_frozen_rank
    kill -"$signal" "$session"
    finish
    exits "SIG$signal shows in the exit code" $((128 + $(kill -l "$signal"))) "SIG$signal"
    nothing_remains "SIG$signal"
    results_are "the results so far are written" '[.total, .cases[].id]' '[3,"first"]'
    contains "TAP says that it stopped" "$(tail -n 1 stdout)" "Bail out!"
done

start endless.yaml has_frozen_rank
{
    kill -KILL "$session"
    finish
} 2>/dev/null
eventually has_no_processes
nothing_remains SIGKILL

# The rank that is not frozen dies as if the provider had gone wrong.
start endless.yaml has_frozen_rank
for file in "${files[@]}"; do
    rank=${file##*/} rank=${rank%%:*}
    [[ $(ps -o stat= -p "$rank") == T* ]] || break
done
kill -SEGV "$rank"
finish
nothing_remains "a crash"
results_are "a crash is a verdict, and the next case runs" \
    '[.cases[1] | .kind, .signal, .rank, (.backtrace | length > 0)] + [.cases[2].verdict]' \
    '["crash","SIGSEGV",0,true,"pass"]'

done_testing
