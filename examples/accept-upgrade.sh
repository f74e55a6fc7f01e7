#!/bin/bash
# Says whether a new libfabric is worse than the one in use:
#   examples/accept-upgrade.sh NEW_PREFIX [OPTION | SCENARIO]...
#   examples/accept-upgrade.sh /opt/libfabric-2.6 -p shm,tcp
# It exits as `fabdiag compare` does, and leaves old.json, new.json and upgrade.md here.
# Set OLD to a prefix to start from another libfabric, LAUNCH to such as "srun --mpi=pmi2 -N2", and
# FABDIAG if fabdiag is not in PATH. For speeds, add: perf --repeat 5
set -u
[[ -d ${1:-} ]] || { echo "usage: ${0##*/} NEW_PREFIX [OPTION | SCENARIO]..." >&2 && exit 2; }
fabdiag=${FABDIAG:-fabdiag}
read -ra launch <<<"${LAUNCH:-}"

# A failing case is a result like any other. Only a run that could not be made ends the script.
run() {
    "${launch[@]}" "$fabdiag" run "$@" | tail -n 1
    local code=${PIPESTATUS[0]}
    ((code <= 1)) || exit "$code"
}

# A launcher that fails may exit 1 too, and must not leave an earlier answer in place.
rm -f old.json new.json upgrade.md
# The new one goes first, since it is the likelier not to load. The last --libfabric counts.
run "${@:2}" --json new.json --libfabric "$1"
run "${@:2}" --json old.json ${OLD:+--libfabric "$OLD"}
"$fabdiag" compare --format markdown old.json new.json >upgrade.md
"$fabdiag" compare old.json new.json
