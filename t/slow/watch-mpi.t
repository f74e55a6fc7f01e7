#!/bin/bash
# fabdiag watch names the culprit and its line under each MPI. t/bench/jobs.sh tries every
# combination; here each way comes once, and what differs most between the MPIs comes for each.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"
# shellcheck source=t/mpi.sh
. "$TOP/t/mpi.sh"
# shellcheck source=t/jobs.sh
. "$TOP/t/jobs.sh"

for mpi in "${MPIS[@]}"; do use_mpi "$mpi" || missing_rig "it needs $mpi; see t/mpi.sh"; done
start_cluster 4

# explains MPI PLACE WAY...
explains() {
    local way
    use_mpi "$1"
    for way in "${@:3}"; do
        try_wrong_way "$2" "$way"
        verdict "$way under $1, on ${2/here/1} nodes"
    done
}

explains openmpi4 2 skipped-barrier missed-fence
explains openmpi5 4 wrong-root wrong-tag
explains mpich here early-finalize small-wrong-tag missing-sender crash heartbeat
explains mpich 4 send-first fifo
explains impi 2 wrong-collective wrong-communicator held-lock killed

for mpi in "${MPIS[@]}"; do
    use_mpi "$mpi"
    try_cut 4 n2 n3
    verdict "a cut link under $mpi"
done

use_mpi openmpi4
mpi_settings+=(OMPI_MCA_pml=ob1 OMPI_MCA_mtl=^ofi "OMPI_MCA_btl=self,vader")
try_wrong_way here skipped-barrier
verdict "a job without libfabric is explained too"
contains "and told how its messages could be seen" "$(<stderr)" "--mca pml cm --mca mtl ofi"

use_mpi mpich
try_healthy_way 2 busy-pair 5
verdict "a pair that talks through MPICH's shared memory is left alone"
try_healthy_way here overlap 5
verdict "and so are ranks that compute with a receive posted"
try_cancel 4
verdict "a job that is cancelled is not accused"

done_testing
