#!/bin/bash
# Stacks on one node: in the live view, of Python, without root, and without libdw.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"

((EUID == 0)) || missing_rig "it needs root, to become another user"
mkfifo fifo

"$FABDIAG" watch --stall 1h -- "$BUILD/t/programs/pair" tcp wrong-tag 2>stderr &
wrapper=$!
is_attachable() { "$FABDIAG" top --run $wrapper -b -n 1 2>&1 | grep -q 'rank 1'; }
eventually is_attachable
open_terminal "fabdiag top --run $wrapper"
eventually screen_matches stalled
press Enter
shows "the live view has the stack of a watched rank" '^ ?Stack' 'main \(pair\.c:[0-9]+\)'
close_terminal
kill $wrapper
wait $wrapper

is_asleep() { [[ $(ps -o stat= -p "$1") == S* && -s said ]]; }
# read_program COMMAND...: once it has said something and sleeps. `reader` is the command for that.
read_program() {
    rm -f said
    "$@" >said &
    eventually is_asleep $!
    capture "${reader[@]}" stacks --json - $!
    kill $!
    wait $! 2>/dev/null
}

cat >script.py <<'END'
def wait(path):
    print("ready", flush=True)
    return open(path)

sorted(["fifo"], key=wait)
END
reader=("$FABDIAG")
read_program /usr/bin/python3 script.py
results_are "Python's frames" '[.groups[0].frames[] | select(.program) | "\(.function):\(.line)"]' \
    '["wait:3","<module>:5"]' stdout

cp "$FABDIAG" "$BUILD/t/programs/places-O0" .
chmod -R a+rwX .
as_nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
reader=("${as_nobody[@]}" ./fabdiag)
read_program "${as_nobody[@]}" ./places-O0 open fifo
results_are "it needs no root" '[.groups[0].frames[] | select(.program) | .function][-1]' main stdout
read_program "${as_nobody[@]}" ./places-O0 private fifo
results_are "a process that forbids tracing has only its state" '.groups[0] | [.state, .frames, .problem != null]' \
    '["sleeping",[],true]' stdout
exits "which is an error" 3
read_program ./places-O0 open fifo
contains "another user's is explained" "$(<stdout)" "run fabdiag as that user"

# Only the two objects that use libdw are built anew.
mkdir lean
cp -pR "$BUILD"/{src,base.a,identity.c,identity.o} lean/
rm lean/src/unwind/{image,names}.o
capture make -C "$TOP" BUILD="$SCRATCH/lean" DW_LIBS= "$SCRATCH/lean/fabdiag"
exits "it builds without libdw" 0
lacks "and does not link it" "$(readelf -d lean/fabdiag)" libdw
reader=(lean/fabdiag)
read_program ./places-O0 open fifo
results_are "and then says what it can, and what is missing" '.findings[0].message | sub(".*[)] sleeps"; "sleeps") | sub(";.*"; "")' \
    "sleeps in openat on fifo, and shows no stack: fabdiag was built without libdw" stdout

done_testing
