#!/bin/bash
# Checks an allocation's fabric before the job proper, and keeps the job away from suspects:
#   sbatch -N8 examples/check-nodes.sbatch ./app ARGUMENT...
# It keeps to --ntasks-per-node, or one task a node, if it has to leave nodes out.
# Set FABDIAG if fabdiag is not in PATH, and LINKS_OPTIONS to such as "-p verbs -d mlx5_0".
#SBATCH --job-name=checked
set -u

report=links-$SLURM_JOB_ID
read -ra options <<<"${LINKS_OPTIONS:-}"
srun --mpi=pmi2 --ntasks-per-node=1 --ntasks="$SLURM_JOB_NUM_NODES" "${FABDIAG:-fabdiag}" links \
    "${options[@]}" --json "$report.json" --html "$report.html"
case $? in
0) exec srun "$@" ;;
1) exclude=$(jq -r .exclude "$report.json") ;;
*) exclude= ;;
esac

if [[ -z $exclude ]]; then
    echo "The fabric could not be checked, or is bad as a whole." >&2
    exit 1
fi
nodes=$((SLURM_JOB_NUM_NODES - $(scontrol show hostnames "$exclude" | wc -l)))
echo "Running on $nodes nodes, without $exclude; see $report.html." >&2
exec srun --exclude="$exclude" --nodes="$nodes" --ntasks=$((nodes * ${SLURM_NTASKS_PER_NODE:-1})) "$@"
