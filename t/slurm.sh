# shellcheck shell=bash
# A real Slurm cluster for the slow suites (t/rigs/cluster.sh), after lib.sh.

# Unix sockets live in the cluster's folder, so its path has to be short.
export FABDIAG_CLUSTER_DIR=/tmp/fabdiag-cluster-$$
RIG=$TOP/t/rigs/cluster.sh

rig() { "$RIG" "$@"; }
stop_cluster() { rig down 2>/dev/null; }

# start_cluster NODES
start_cluster() {
    mapfile -t NODES < <(seq -f n%g "$1")
    at_exit stop_cluster
    capture rig up "$1"
    # shellcheck disable=SC2154 # set by capture
    ((status == 0)) || missing_rig "no cluster: $(tail -n 1 stderr)"
}

# Each node has its own /dev/shm and network namespace, but all share the process ids.
node_files() {
    local node
    for node in "${NODES[@]}"; do rig on "$node" ls -A /dev/shm; done
}

# node_processes [NODE]...: fabdiag's, as lines of id and name.
node_processes() {
    local node namespace
    (($#)) || set -- "${NODES[@]}"
    for node; do
        namespace=$(rig on "$node" stat -Lc %i /proc/self/ns/net)
        ps -e -o netns=,stat=,pid=,comm= | awk -v namespace="$namespace" \
            '$1 == namespace && $2 !~ /^Z/ && $4 ~ /^(fabdiag|exe)/ { print $3, $4 }'
    done
}

has_no_processes() { [[ -z $(node_processes) ]]; }
agent_on() { node_processes "$1" | awk '$2 == "fabdiag" { print $1; exit }'; }
has_no_job() { [[ -z $(rig exec squeue -h) ]]; }
running_job() { rig exec squeue -h -t running -o %i; }
