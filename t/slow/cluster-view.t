#!/bin/bash
# The live view across the nodes of a real Slurm cluster.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"

start_cluster 3
cp "$TOP/examples/soak.yaml" .

open_terminal "$RIG exec srun --pty --mpi=pmi2 -N3 fabdiag run --tui -p tcp -d fab0 soak.yaml"
shows "under srun --pty, it shows every node's ranks" 'on 3 hosts' ' n1 +running' ' n2 +running' ' n3 +running'
press Down Down f
shows "a rank on another node is frozen" '^ +2 n3 +frozen' 'rank 2 \(n3\) is frozen'
press Enter
shows "and has its node's NIC" '^Rank 2 on n3' 'NICs of the domain fab0'
press n
shows "the view stays after the end" FINISHED
press q
shows "and srun exits with the run's code" '1 skipped' '^exit 0'

capture rig exec srun --mpi=pmi2 -N2 "$FABDIAG" run --tui soak.yaml </dev/null
exits "without --pty it says what to type" 2 "srun --pty"

job=$(rig exec sbatch --parsable -N3 -o job.log --wrap \
    "srun --mpi=pmi2 $FABDIAG run -p tcp -d fab0 -D length=1h soak.yaml")
eventually compgen -G "$XDG_STATE_HOME/fabdiag/n1-*.run" >/dev/null
open_terminal "$RIG exec fabdiag top --run $job"
shows "top on the head attaches to a batch job" ' n3 +running'
agent=$(agent_on n3)
kill -STOP "$agent"
shows "a node that does not answer stands out" '^! +2 n3 +silent'
kill -CONT "$agent"
shows "until it does" '^ +2 n3 +running'
rig exec scancel "$job"
shows "the view outlives the job" STOPPED

done_testing
