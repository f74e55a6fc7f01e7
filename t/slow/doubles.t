#!/bin/bash
# The whole library on the doubles for hardware that we lack, over the tcp of LIBFABRIC_NEW.
new=${LIBFABRIC_NEW:+$(realpath -m -- "$LIBFABRIC_NEW")}
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

[[ -n $new ]] || missing_rig "set LIBFABRIC_NEW to the prefix of libfabric 2.6"

# run_library DOUBLE FEWEST_PASSES [OPTION]...
run_library() {
    export FI_PROVIDER_PATH=$BUILD/t/$1
    run_cases -p "$1" --libfabric "$new" "${@:3}"
    echo "# $1: $(tail -n 1 stdout | cut -c 3-)"
    check "$1 passes at least $2 cases" test "$(jq .summary.pass results.json)" -ge "$2"
    has_no_unexplained_failure "$1"
}

run_library gni 550

# It hands each operation on, so the defects of its base show through.
known_as strict >base.yaml
run_library strict 400 --known base.yaml

# That base has no atomics.
STRICT_BASE=sockets run_library strict 35 -t atomic

done_testing
