#!/bin/bash
# A watched program keeps what it has, whatever becomes of fabdiag; and --like.
# shellcheck source=t/lib.sh disable=SC2016 # programs for another shell
. "$(dirname "$0")/lib.sh"

PAIR=$BUILD/t/programs/pair

capture "$FABDIAG" watch sh -c 'cat; printf "[%s]" "$@"; exit 7' sh 'a b' '' --json <<<input
is "arguments, input, output and the exit code" "$status $(<stdout)" $'7 input\n[a b][][--json]'
exits "a program without libfabric is told so" 7 "never opened libfabric"
capture perl -e 'system @ARGV; print $? & 127' "$FABDIAG" watch -- sh -c 'kill -USR2 $$'
is "a fatal signal is the task's too" "$(<stdout)" "$(kill -l USR2)"
ending='[.reason, .complete, (.findings[] | .kind, .tasks, (.message | sub(".*[)] "; "")))]'
capture perl -e 'system @ARGV' "$FABDIAG" watch --json results.json -- sh -c 'ulimit -c 0; kill -SEGV $$'
results_are "a crash before libfabric is a finding" "$ending" \
    '["crash",false,"died",[0],"died of SIGSEGV, and was never seen to open libfabric"]'
contains "on standard error too" "$(<stderr)" "died of SIGSEGV"
fabdiag watch --json results.json --record unseen.jsonl -- sh -c 'exit 139'
results_are "and so is any other end that was not seen" "$ending" \
    '["end",false,"unknown",[0],"exited with code 139, and was never seen to open libfabric"]'
results_are "which a recording does not call a pass" '.data.verdict // empty' skip unseen.jsonl
# as_task NUMBER SCRIPT: one of two, as srun starts them.
as_task() {
    SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=$1 \
        "$FABDIAG" watch --set control.interface=lo --json job.json -- sh -c "$2"
}
as_task 0 'until test -e over; do sleep 0.05; done' 2>stderr &
eventually compgen -G "$XDG_STATE_HOME/fabdiag/*.watch" >/dev/null
as_task 1 'ulimit -c 0; kill -SEGV $$' 2>/dev/null
eventually test -e job.json
touch over
wait $!
results_are "another task's crash is reported while the job runs on" "$ending" \
    '["crash",false,"died",[1],"died of SIGSEGV, and was never seen to open libfabric"]' job.json
state='grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd'
fabdiag watch -- sh -c "$state"
is "it has the same signals and files" "$(<stdout)" "$(sh -c "$state")"
SHELL=$BASH capture script -qec "$(printf '%q ' "$FABDIAG" watch -- sh -c 'test -t 0 -a -t 1 && echo has one')" /dev/null </dev/null
contains "and its terminal" "$(<stdout)" "has one"
fabdiag watch -- ./absent
is "a missing program" "$status $(<stderr)" "127 fabdiag: cannot run ./absent: No such file or directory"
echo '{"complete": true}' >results.json
fabdiag watch --json results.json -- ./absent
results_are "replaces an earlier report" "$ending" \
    '["end",false,"unknown",[0],"exited with code 127, and was never seen to open libfabric"]'
echo '{"complete": true}' >results.json
fabdiag watch --json results.json -- sh -c 'cp results.json meanwhile.json'
results_are "which is gone before a job could be killed" .complete false meanwhile.json
echo data >in.dat
for word in --input=in.dat if=./in.dat -iin.dat @in.dat; do
    fabdiag watch --json in.dat -- true "$word"
    is "an input named as $word is spared" "$status $(<in.dat)" "2 data"
done
# shellcheck disable=SC2094 # that is the mistake
fabdiag watch --record in.dat -- cat <in.dat
is "and so is standard input" "$status $(<in.dat)" "2 data"
for wrong in '--stall soon' '--on-stall quit' '--json -' '--record absent/x'; do
    # shellcheck disable=SC2086 # an option and its value
    fabdiag watch $wrong -- touch ran
    is "$wrong runs nothing" "$status $(ls ran 2>/dev/null)" "2 "
done

# counts_signals: starts a program that writes a line for each SIGUSR1, and ends at SIGHUP.
counts_signals() {
    : >got
    setsid env --default-signal=HUP "$FABDIAG" watch -- perl -e '$| = 1; $SIG{USR1} = sub { print "got\n" };
        $SIG{HUP} = sub { exit 5 }; print "ready\n"; sleep 1 while 1' >got 2>stderr &
    wrapper=$!
    eventually grep -q ready got
    eventually pgrep -P $wrapper watch-agent >/dev/null
}
has_lines() { (($(grep -c got got) >= $1)); }
counts_signals
kill -USR1 $wrapper
eventually has_lines 1
kill -USR1 -- -$wrapper
eventually has_lines 2
kill -HUP $wrapper
wait $wrapper
is "a signal comes once, to the task or to its group" "$? $(grep -c got got)" "5 2"

counts_signals
kill -KILL "$(pgrep -P $wrapper watch-agent)"
kill -USR1 $wrapper
eventually has_lines 1
kill -HUP $wrapper
wait $wrapper
is "it runs on without its agent" $? 5

# Two tasks, as srun would start them.
task() { SLURM_JOB_ID=$$ SLURM_STEP_ID=$1 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=$2 "$FABDIAG" watch --set control.interface=lo "${@:3}"; }
task 1 0 --set view.folder=/dev/null/below -- "$PAIR" tcp healthy 2>stderr
status=$?
exits "and without a folder to meet in" 0 "each task is watched by itself"
task 2 0 -- sleep 1 2>first &
task 2 1 --stall 4s --on-stall exit --json results.json -- "$PAIR" tcp wrong-tag 2>stderr
status=$?
wait
exits "when the first task ends early, another takes over" 1 "no posted receive allows"
is "and they leave no file" "$(ls -A "$XDG_STATE_HOME/fabdiag")$(<first)" ""

mkdir other
cp "$("$FABDIAG" info --json - | jq -r .library)" other/libfabric.so.1
cp "$PAIR" "job$$"
FI_SHM_TX_SIZE=512 LD_LIBRARY_PATH=$SCRATCH/other prlimit --memlock=1048576 "./job$$" tcp wrong-tag &
job=$!
stop_job() { kill $job; }
at_exit stop_job
eventually grep -q libfabric /proc/$job/maps
write_passing good.yaml
FI_SHM_RX_SIZE=256 run_cases -p shm --like $job good.yaml
results_are "--like takes the library and the settings, in place of its own" '[.library, .libfabric_parameters]' \
    "[\"$(realpath other/libfabric.so.1)\",{\"FI_SHM_TX_SIZE\":\"512\"}]"
fabdiag doctor -p shm --like "./job$$"
contains "and the limits, also by name" "$(<stdout)" "memlock is 1 MiB"
fabdiag info --like $$
exits "a process without libfabric" 2 "has not loaded libfabric"
fabdiag info --like 4194305
exits "no process" 2 "you have no process"

done_testing
