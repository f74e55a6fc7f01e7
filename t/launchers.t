#!/bin/bash
# How a task chooses its way of finding the others, and the conventions of launchers that we lack.
# Slurm, Hydra and mpirun themselves are in slow/launchers.t.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tasks.sh
. "$TOP/t/tasks.sh"

write_passing pair.yaml
run=(run -v -p shm --json results.json pair.yaml)

run_job 3 "${run[@]}"
results_are "three tasks make one job" '[.bootstrap, .tasks, .summary.pass]' '["pmi2",3,1]'
contains "-v says why one component is taken" "$(<stderr)" "pmi2 (priority 20) is usable: PMI_PORT is set"
contains "and another refused" "$(<stderr)" "pmix (priority 30) is refused: PMIX_NAMESPACE is not set"
small=$(calls_of 0)/$(calls_of 2)
run_job 24 run -p shm --set control.fanout=2 pair.yaml
is "a task's PMI traffic does not grow with the job" "$(calls_of 0)/$(calls_of 23)" "$small"

# conforms NAME VARIABLE=VALUE...: with no library named, and no PMI_FD or PMI_PORT unless given.
conforms() {
    launcher=("${@:2}")
    run_job 2 "${run[@]}"
    results_are "$1 is followed" '[.bootstrap, .tasks]' '["pmi2",2]'
    lacks "with a library that is told not to fork" "$(calls_of 1)" fork
}
mkdir flux pals alps
ln -s "$PMI2_DOUBLE" flux/libpmi2.so
ln -s "$PMI2_DOUBLE" pals/libpmi2.so.0
ln -s "$PMI2_DOUBLE" alps/libpmi.so.0
conforms Flux FLUX_TASK_RANK=0 PMI_FD=99 FLUX_PMI_LIBRARY_PATH="$PWD/flux/libpmi.so"
conforms "Cray PALS" PALS_RANKID=0 LD_LIBRARY_PATH="$PWD/pals"
conforms "Cray ALPS" ALPS_APP_PE=0 LD_LIBRARY_PATH="$PWD/alps"
conforms "srun --mpi=cray_shasta" PMI_CONTROL_PORT=1 SLURM_STEP_NUM_TASKS=2 LD_LIBRARY_PATH="$PWD/pals"
conforms "Hydra under srun --mpi=pmix" MPI_LOCALNRANKS=2 PMI_FD=99 PMIX_NAMESPACE=outer \
    SLURM_STEP_NUM_TASKS=1 LD_LIBRARY_PATH="$PWD/pals"
contains "which passes over what it has inherited" "$(<stderr)" "PMIX_NAMESPACE is set, but not by Hydra"

launcher=(PMI_PORT=double PMIX_NAMESPACE=job "FABDIAG_BOOTSTRAP_PMI2_LIBRARY=$PMI2_DOUBLE")
run_job 2 "${run[@]}" --set bootstrap.pmix.library=./absent.so
exits "PMIx comes first, and a missing library says what to set" 3 "--set bootstrap.pmix.library=PATH"
run_job 2 "${run[@]}" --set bootstrap.pmi2.priority=40
results_are "a priority changes that" .bootstrap pmi2

SLURM_STEP_NUM_TASKS=4 fabdiag "${run[@]}"
exits "tasks that believe they are alone are told the flag" 3 "srun --mpi=pmi2"
SLURM_STEP_NUM_TASKS=4 fabdiag "${run[@]}" --set bootstrap.local.priority=100
exits "unless that is wanted" 0
SLURM_JOB_ID=7 fabdiag run -p shm pair.yaml
exits "bare in an allocation, it gives the srun line" 0 "srun --mpi=pmi2 $FABDIAG run -p shm pair.yaml"

done_testing
