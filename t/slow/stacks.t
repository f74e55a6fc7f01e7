#!/bin/bash
# fabdiag stacks beside MPI jobs across the nodes of Slurm.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"
# shellcheck source=t/mpi.sh
. "$TOP/t/mpi.sh"

start_cluster 3

# start_job NODES RANKS WAY: sets job.
start_job() {
    rm -f said
    mpi_across "$1" "$2" "$APP" "$3" >said 2>job-errors &
    eventually grep -q running said
    job=$(running_job)
    sleep 1 # for the ranks to get from that line of output to their next calls
}
end_job() {
    rig exec scancel "$job"
    wait
    eventually has_no_job
}
# beside SRUN_OPTION...
beside() {
    capture rig exec timeout 100 srun --overlap --jobid="$job" --mpi=pmi2 "$@" \
        "$FABDIAG" stacks --set control.fanout=2 --json results.json "${APP##*/}"
}
opens_with() { is "$1" "$status $(sed '/^$/,$d' stdout; cat stderr)" "0 $2"; }

barrier_after_fifo=$(awk '/\[fifo\]/ { is_past = 1 } is_past && /MPI_Barrier/ { print NR; exit }' "$TOP/t/programs/mpi.c")
for mpi in "${MPIS[@]}"; do
    if ! use_mpi "$mpi"; then
        missing_part "$mpi" "it is not installed"
        continue
    fi
    start_job 3 6 fifo
    beside -N3 -n6
    opens_with "$mpi: a rank that is blocked" "ranks 0-1,3-5 wait in MPI_Barrier, at mpi.c:$barrier_after_fifo
rank 2 (n2) sleeps in openat on input.fifo, at $(line_of fifo)"
    results_are "$mpi: each rank once, on its node" '[.complete, (.ranks[] | "\(.rank) \(.host)")] | join(",")' \
        "true,0 n1,1 n1,2 n2,3 n2,4 n3,5 n3"
    end_job
done

use_mpi openmpi4
start_job 2 4 skipped-barrier
beside -N2 -n2
opens_with "a skipped barrier" "ranks 0-1,3 wait in MPI_Barrier, at $(line_of barrier)
rank 2 (n2) waits in MPI_Allreduce, at $(line_of after-barrier)"
end_job

start_job 2 4 early-finalize
beside -N2 -n2
contains "MPI_Finalize is named, though it leaves no frame" "$(<stdout)" "rank 2 (n2) waits in MPI_Finalize, at mpi.c:"
beside -N1 -n1 -w n1
contains "ranks on other nodes are missing" "$(<stdout)" "ranks 2-3 are missing"
end_job

done_testing
