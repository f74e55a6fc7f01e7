#!/bin/bash
# How a job's cost grows with its size. Run it with `make bench` on an idle machine.
#
# The coordinator alone is driven by t/bench/crowd. As root, and with LIBFABRIC_NEW the prefix of
# libfabric 2.6, real jobs run in the Slurm rig, beside the same srun of a program that does nothing.
new=${LIBFABRIC_NEW:+$(realpath -m -- "$LIBFABRIC_NEW")}
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/tasks.sh
. "$TOP/t/tasks.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"

write_passing one.yaml
write_passing many.yaml "matrix: {n: [$(seq -s, 21)]}"
provider=$("$FABDIAG" info -p tcp --json - | jq -r '.providers[0].provider')

# crowd LABEL TASKS TASKS_PER_NODE ARGUMENT...
crowd() {
    new_job
    printf '  %6d tasks, %-34s' "$2" "$1:"
    { env "${launcher[@]}" "$BUILD/t/bench/crowd" "$2" "$3" "$provider" "$FABDIAG" "${@:4}" -p tcp -d lo >/dev/null; } 2>&1
}

echo "The coordinator, with every other task played by a program"
for size in 1000 10000; do
    crowd "1 case" $size 16 run one.yaml
    crowd "21 cases" $size 16 run many.yaml
    crowd "21 cases, recorded" $size 16 run many.yaml --record run.jsonl
    crowd "links, with a task a node" $size 1 links --json results.json
done

[[ -n $new && $EUID == 0 ]] || { echo "Real jobs need root and LIBFABRIC_NEW."; exit; }
unset FABDIAG_CONTROL_INTERFACE
export FABDIAG_CLUSTER_CPUS=32
start_cluster 8

seconds_of() {
    local start=$EPOCHREALTIME
    capture rig exec srun --mpi=pmi2 -N8 "$@"
    awk -v start="$start" -v end="$EPOCHREALTIME" -v status="$status" 'BEGIN { printf "%5.1f s (exit %d)", end - start, status }'
}

median_of() { for _ in 1 2 3; do seconds_of "$@" && echo; done | sort -g | sed -n 2p; }

echo "One case on tcp 2.6, on 8 nodes; then srun alone; medians of 3"
for size in 16 80 160 256; do
    printf '  %3d tasks: %s; %s\n' $size \
        "$(median_of -n $size "$FABDIAG" run -p tcp -d fab0 --libfabric "$new" one.yaml)" "$(median_of -n $size true)"
done

links() { echo "  $1: $(seconds_of "$FABDIAG" links -p tcp -d fab0 --json results.json) $(jq -c '[.suspects[].reason]' results.json)"; }
echo "links on 8 nodes (target: no suspect when healthy; else the right one in 30 s)"
for _ in {1..10}; do links healthy; done
rig slow n6 20mbit
links "n6 slowed"
rig heal
rig cut n2 n5
links "n2 cut from n5"
