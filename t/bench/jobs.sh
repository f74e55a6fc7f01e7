#!/bin/bash
# fabdiag watch on every way of t/programs/mpi.c, under every MPI, with one rank a node, two, and all
# on one; and 24 cut links. It needs root and what t/mpi.sh names, and takes half an hour.
#
# Usage: jobs.sh, with any of MPI, PLACE and WAY set to lists that narrow it. VERBOSE=1 shows each
# first sentence.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"
# shellcheck source=t/mpi.sh
. "$TOP/t/mpi.sh"
# shellcheck source=t/jobs.sh
. "$TOP/t/jobs.sh"

((EUID == 0)) || skip_all "it needs root"
read -ra mpis <<<"${MPI:-${MPIS[*]}}"
read -ra places <<<"${PLACE:-here 2 4}"
read -ra ways <<<"${WAY:-${WRONG_WAYS[*]} straggler busy-pair overlap cancel suspension cut cut cut}"
[[ ${places[*]} == here ]] || start_cluster 4

# try PLACE WAY: fails for what cannot be done in that place.
try() {
    case $2:$1 in
    cancel:here | suspension:here | cut:here) return 1 ;;
    cancel:* | suspension:* | straggler:*) "try_$2" "$1" ;;
    cut:2) try_cut 2 n1 n2 "0.$RANDOM" ;;
    cut:4) try_cut 4 n2 n3 "0.$RANDOM" ;;
    busy-pair:* | overlap:*) try_healthy_way "$1" "$2" $((${STALL%s} * 2 + 1)) ;;
    *) try_wrong_way "$1" "$2" ;;
    esac
    return 0
}

for mpi in "${mpis[@]}"; do
    if ! use_mpi "$mpi"; then
        skip "$mpi" "it is missing"
        continue
    fi
    for place in "${places[@]}"; do
        for way in "${ways[@]}"; do
            try "$place" "$way" || continue
            verdict "$way under $mpi, on ${place/here/1} nodes"
            [[ ! ${VERBOSE:-} ]] || echo "# $SECONDS s: $(first_sentence)"
        done
    done
done
echo "# $((test_count - failure_count)) of $test_count are right"
done_testing
