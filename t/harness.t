#!/bin/bash
# Faults in fabdiag's own job: tasks that die, stop or never come, and strangers at its port.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tasks.sh
. "$TOP/t/tasks.sh"

write_passing pair.yaml
printf 'timeout: 1h\nsteps: [sleep: 90s]\n' >endless.yaml
run=(run -p shm --set run.jobs=1 --set control.fanout=2 --json results.json pair.yaml)
export FABDIAG_DEADLINE_AGENT=2s

start_endless_job() {
    start_job 4 "${run[@]}" endless.yaml
    eventually grep -q '^ok 1 ' stdout
}

for victim in 1 3; do
    start_endless_job
    kill -KILL "${tasks[victim]}"
    wait "${tasks[victim]}" 2>/dev/null
    unset "tasks[victim]"
    await_job
    exits "the loss of task $victim ends the job" 3 "task $victim on $HOSTNAME is lost"
    results_are "with the results so far" '[.cases[].id, .stopped]' "[\"pair\",\"task $victim on $HOSTNAME is lost\"]"
    lacks "and the launcher is left alone" "$(calls_of 0)" abort
done

start_endless_job
stopped=${tasks[3]}
kill -STOP "$stopped"
unset "tasks[3]"
await_job
exits "a stopped task is named" 3 "task 3 on $HOSTNAME has stopped answering"
contains "and the launcher is asked to end it" "$(calls_of 0)" abort
kill -CONT "$stopped"
wait "$stopped"

start_endless_job
kill -STOP "${tasks[0]}"
check "so is a stopped coordinator" eventually grep -q "task 0 on $HOSTNAME has stopped answering" stderr
kill -KILL "${tasks[0]}"
await_job 2>/dev/null
contains "and a lost one" "$(<stderr)" "task 0 on $HOSTNAME is lost"

echo 'steps: [sleep: 500ms]' >nap.yaml
start_job 4 "${run[@]}" nap.yaml
eventually grep -q '^ok 1 ' stdout
kill -STOP "${tasks[@]}"
sleep 3
kill -CONT "${tasks[@]}"
await_job
exits "a job that is suspended as a whole goes on" 0

new_job
for rank in 0 1 3; do start_task $rank 4 "${run[@]}" --set deadline.startup=3s; done
await_job
exits "a task that never starts is named" 3 "task 2 did not start within 3 s"
is "by one task, which first says that it waits" "$(sed 's/ within.*//' stderr)" \
    $'fabdiag: waiting for task 2 to start\nfabdiag: task 2 did not start'
is "the roll call leaves nothing behind" "$(find "$XDG_STATE_HOME" -name "roll-call*")" ""

new_job
for rank in 0 1 2 4; do
    SLURM_STEP_NUM_TASKS=5 SLURM_STEP_NODELIST='a,n[7-8]' SLURM_STEP_TASKS_PER_NODE='1,2(x2)' \
        start_task $rank 5 "${run[@]}" --set deadline.startup=3s
done
touch "$DOUBLE_PMI_FOLDER/fence-3"
await_job
exits "so is one that never joins, with its host" 3 "task 3 on n8 did not start, or could not join"

# frame TYPE TEXT [SIZE]: in this machine's byte order, as the tasks' own are.
frame() { perl -e 'print pack("L7", $ARGV[2] // length $ARGV[1], $ARGV[0], (0) x 5), $ARGV[1]' "$@"; }

new_job
descriptors=$(ulimit -Sn)
ulimit -Sn 256 # fewer than the idle connections below
start_task 0 2 "${run[@]}" --set deadline.agent=30s
ulimit -Sn "$descriptors"
touch "$DOUBLE_PMI_FOLDER/fence-1"
eventually test -s "$DOUBLE_PMI_FOLDER/fabdiag-address-0"
address=$(<"$DOUBLE_PMI_FOLDER/fabdiag-address-0")
is "the control port is on the chosen interface" "${address%%:*}" 127.0.0.1
address=${address%@*}
port=/dev/tcp/${address/://}

# stranger NAME COMMAND...: what it sends gets no answer, and the connection is closed.
stranger() {
    exec {connection}<>"$port"
    "${@:2}" 1>&"$connection" 2>/dev/null
    capture timeout 30 cat <&$connection
    is "$1" "$(wc -c <stdout) $((status == 124))" "0 0"
    exec {connection}>&-
}
stranger "a wrong token is turned away" frame 0 '{"token":"guess","task":1}'
stranger "and no token" frame 0 '{"task":1}'
stranger "and a frame of another kind" frame 12 '{}'
stranger "and one that claims to be huge" frame 0 '' 4000000000
stranger "and one that is no JSON" frame 0 '{{{{'
stranger "and another protocol" printf 'GET / HTTP/1.1\r\nHost: localhost\r\n\r\n'
for _ in {1..400}; do exec {connection}<>"$port"; done
frame 0 '{"tok' 100 >&$connection
start_task 1 2 "${run[@]}" --set deadline.agent=30s
await_job
exits "400 connections that say nothing, or half, stall nobody" 0

new_job
capture env "${launcher[@]}" "$BUILD/t/bench/crowd" 2000 4 shm "$FABDIAG" run -p shm --record run.jsonl \
    --set view.ranks=100 --json results.json pair.yaml
results_are "the coordinator takes 2,000 tasks" '[.tasks, (.hosts | length), .cases[0].group_count]' '[2000,500,1000]'
results_are "and a sample has the totals of all, but only some rows" \
    'select(.event == "sample") | .data | [.totals.ranks, (.ranks | length)]' '[1999,100]' <(grep '"sample"' run.jsonl | tail -n 1)

done_testing
