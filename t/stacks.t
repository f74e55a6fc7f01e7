#!/bin/bash
# fabdiag stacks on one node, with programs that are at known places (t/programs/places.c).
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

started=()
end_programs() {
    ((${#started[@]})) || return 0
    kill -KILL "${started[@]}"
    wait "${started[@]}"
    started=()
} 2>/dev/null
at_exit end_programs

# Under a name of this run's own, so that no other process is found.
NAME=app$$
cp "$BUILD/t/programs/places-O2" "$NAME"
cp "$BUILD/t/programs/places-O0" plain
mkfifo fifo

# start COMMAND...: sets pid.
start() {
    rm -f said
    "$@" >said &
    pid=$!
    started+=("$pid")
    eventually test -s said
}
is_in_state() { [[ $(ps -o stat= -p "$1") == $2* ]]; }
start_asleep() { start "$@" && eventually is_in_state "$pid" S; }
# start_rank STEP RANK ARGUMENT...: as srun would, one of four.
start_rank() {
    start_asleep env SLURM_JOB_ID=7 SLURM_STEP_ID="$1" SLURM_STEP_NUM_TASKS=4 SLURM_PROCID="$2" "./$NAME" "${@:3}"
}
stacks() { fabdiag stacks --json results.json "$@"; }
line() { echo "places.c:$(grep -nF "/* [$1]" "$TOP/t/programs/places.c" | cut -d: -f1)"; }
opens_with() { is "$1" "$(sed '/^$/,$d' stdout)" "$2"; }
host=$(uname -n)
own_frames='[.groups[0].frames[] | select(.program) | "\(.function) \(.file | sub(".*/"; "")):\(.line)"] | join(", ")'

start "./$NAME" compute
stacks "$pid"
if grep -q 'built without libdw' stdout; then
    missing_rig "it needs libdw"
fi
if grep -q 'ptrace_scope is [23]' stdout; then
    missing_rig "kernel.yama.ptrace_scope forbids tracing"
fi
exits "a process is read" 0
opens_with "it computes" "rank 0 ($host) computes at $(line compute)"
results_are "its frames, innermost first" "$own_frames" "compute $(line compute), main $(line main)"
kill -STOP "$pid"
eventually is_in_state "$pid" T
stacks "$pid"
opens_with "a stopped one" "rank 0 ($host) is stopped at $(line compute)"
check "stays stopped" eventually is_in_state "$pid" T
end_programs

start "./$NAME" yield
stacks "$pid"
opens_with "one that yields is polling" "rank 0 ($host) polls at $(line yield)"
end_programs

for program in "$NAME" plain; do
    start_asleep "./$program" open fifo
    stacks "$pid"
    results_are "an inlined function has its frame (${program%"$$"})" "$own_frames" \
        "open_for_reading $(line open), open_fifo $(line inlined), main $(line main)"
done
opens_with "a sleeper's call and path" "rank 0 ($host) sleeps in openat on fifo, at $(line open)"
end_programs

# Each of these exits if its system call is disturbed.
start_asleep ./plain write fifo
stacks "$pid"
opens_with "a descriptor's file" "rank 0 ($host) sleeps in write on $(realpath fifo), at $(line write)"
check "a write is not cut short" is_in_state "$pid" S
if [[ $(uname -m) == x86_64 ]]; then
    results_are "and yet its frame pointer is found" "$own_frames" \
        "write_zeros $(line write), write_fifo $(line zeros), main $(line main)"
fi
end_programs
start_asleep ./plain epoll
stacks "$pid"
check "epoll_wait does not fail" eventually is_in_state "$pid" S
results_are "and is named" '.groups[0].system_call | startswith("epoll_")' true
end_programs

stacks_without_profiler() { capture ./plain without-profiler "$FABDIAG" stacks --json results.json "$@"; }
# A stop counts as one.
sleeps() { grep ^voluntary_ctxt_switches "/proc/$pid/status"; }
for reader in stacks stacks_without_profiler; do
    start_asleep ./plain low-water
    before=$(sleeps)
    "$reader" "$pid"
    is "$reader: a read that has a part of its data is not woken" "$(sleeps)" "$before"
    contains "$reader: and has its line" "$(<stdout)" "at $(line low-water)"
    end_programs
    start ./plain busy /dev/urandom
    eventually grep -qE '^rchar: [0-9]{7}' "/proc/$pid/io"
    "$reader" "$pid"
    check "$reader: a running read is not cut short" is_in_state "$pid" R
    results_are "$reader: and its rank is reported" '[.groups[].ranks]' '[[0]]'
    end_programs
    start ./plain eventfd
    "$reader" "$pid"
    contains "$reader: one that polls an eventfd has its line" "$(<stdout)" "at $(line eventfd)"
    end_programs
done

start "./$NAME" kernel fifo
eventually is_in_state "$pid" D
stacks "$pid"
opens_with "one that cannot be stopped" "rank 0 ($host) sleeps in clone, at $(line clone)"
end_programs

start "./$NAME" threads
eventually grep -q started said
eventually is_in_state "$pid" S
stacks "$pid"
results_are "other threads are merged apart" \
    '[.groups[].system_call, (.other_threads[] | select(.state == "computing") | .ranks, .frames[0].function)]' \
    '["futex",[0],"compute"]'
end_programs

start ./plain signals
for delay in 0.01 0.05 0.1; do
    { setsid ./plain without-profiler "$FABDIAG" stacks "$pid" >/dev/null & } 2>/dev/null
    sleep "$delay"
    kill -KILL -- "$!" "-$!"
    wait "$!"
done 2>/dev/null
check "a program runs on, with every signal, when fabdiag is killed" eventually is_in_state "$pid" R
check "and has no tracer" eventually grep -q $'^TracerPid:\t0$' "/proc/$pid/status"
end_programs

start_rank 0 0 open fifo
first=$pid
start_rank 0 1 open fifo
start_rank 0 2 epoll
stacks "$NAME"
contains "a rank that is not there is named" "$(<stdout)" "rank 3 is missing"
results_are "and the report is not complete" '[.complete, .findings[-1].kind, .findings[-1].ranks]' '[false,"unknown",[3]]'
start_rank 0 3 open fifo
stacks "$NAME"
opens_with "ranks are merged, the most common first" "ranks 0-1,3 sleep in openat on fifo, at $(line open)
rank 2 ($host) sleeps in $(jq -r '.groups[0].system_call' results.json), at $(line epoll)"
results_are "and the odd group comes first" '[.complete, .groups[].ranks, .ranks[0].pid]' "[true,[2],[0,1,3],$first]"
fields='[paths | map(strings) | join(".")] | unique'
results_are "it has every field of the stored sample" "$(jq -c "$fields" "$TOP/t/formats/stacks-1.json") - ($fields) |
    map(select(startswith(\"other_threads.\") | not))" "[]"
start_rank 1 0 fork fifo
stacks "$NAME"
exits "two steps are not mixed" 2 "several jobs match '$NAME': 7.0,7.1"
stacks --run 7.1 "$NAME"
results_are "--run chooses, and a forked helper is no rank" '[.ranks[].pid]' "[$pid]"
SLURM_JOB_ID=8 stacks "$NAME"
exits "another job's processes are left alone" 2 "no process of job 8 is called '$NAME'"
end_programs

cp "$NAME" rebuilt
start_asleep ./rebuilt open fifo
rm rebuilt
stacks "$pid"
contains "a program that has been deleted still has its lines" "$(<stdout)" "at $(line open)"
start_asleep "./$NAME" write $'\e[31m'"$(mkfifo $'\e[31m')"
stacks "$pid"
lacks "a file's name cannot drive the terminal" "$(<stdout)" $'\e'
end_programs

stacks "$NAME"
exits "no such name" 2 "no process of yours is called '$NAME' on $host"
stacks 99999999999
exits "no such id" 2 "there is no process 99999999999"
stacks
exits "no operand" 2 "stacks needs one program's name or process id"

done_testing
