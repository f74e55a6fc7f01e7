#!/bin/bash
# What `fabdiag stacks` costs: how long a process is held up, and merging 10,000 simulated ranks.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

# longest_gap COMMAND...: of a busy program, whose id the command gets ten times.
longest_gap() {
    "$BUILD/t/programs/places-O2" stops >gaps &
    eventually test -s gaps
    for _ in {1..10}; do "$@" $! >/dev/null; done
    kill $!
    wait $! 2>/dev/null
    tail -n 1 gaps
}
leave_alone() { sleep 0.2; }

echo "longest pause of a busy process: $(longest_gap "$FABDIAG" stacks) us while it is read," \
    "$(longest_gap leave_alone) us while it is not"
"$BUILD/t/bench/merge" 10000 64 32 1
"$BUILD/t/bench/merge" 10000 1 32 1
"$BUILD/t/bench/merge" 10000 64 32 100
"$BUILD/t/bench/merge" 10000 64 32 10000
