# shellcheck shell=bash
# Jobs of several tasks on this machine's loopback, under the PMI2 double; after lib.sh.

export DOUBLE_PMI_FOLDER=$SCRATCH/pmi FABDIAG_CONTROL_INTERFACE=lo
PMI2_DOUBLE=$BUILD/t/pmi2/libpmi2.so
# What the launcher gives every task.
launcher=(PMI_PORT=double "FABDIAG_BOOTSTRAP_PMI2_LIBRARY=$PMI2_DOUBLE")
tasks=()

stop_tasks() { ((${#tasks[@]} == 0)) || kill -KILL "${tasks[@]}" 2>/dev/null; }
at_exit stop_tasks

new_job() {
    rm -rf "$DOUBLE_PMI_FOLDER" results.json
    mkdir "$DOUBLE_PMI_FOLDER"
    : >stdout
    : >stderr
    tasks=()
}

# start_task RANK SIZE ARGUMENT...
start_task() {
    env "${launcher[@]}" PMI_RANK="$1" PMI_SIZE="$2" "$FABDIAG" "${@:3}" >>stdout 2>>stderr &
    tasks[$1]=$!
}

# start_job SIZE ARGUMENT...
start_job() {
    local rank
    new_job
    for ((rank = 0; rank < $1; rank++)); do start_task "$rank" "$@"; done
}

# Sets status to the highest, as srun does.
await_job() {
    local task code
    status=0
    for task in "${tasks[@]}"; do
        wait "$task" 2>/dev/null
        code=$?
        ((code < status)) || status=$code
    done
    tasks=()
}

run_job() {
    start_job "$@"
    await_job
}

# calls_of RANK
calls_of() { xargs <"$DOUBLE_PMI_FOLDER/calls-$1"; }
