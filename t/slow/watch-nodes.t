#!/bin/bash
# fabdiag watch on a job whose node goes dark, on every network.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"
# shellcheck source=t/mpi.sh
. "$TOP/t/mpi.sh"
# shellcheck source=t/jobs.sh
. "$TOP/t/jobs.sh"

use_mpi mpich || missing_rig "it needs mpich; see t/mpi.sh"
start_cluster 4
MPI_TIMEOUT=120
cat >drain <<'END'
#!/bin/sh
echo "$FABDIAG_STALL_KIND $*" >>called
END
chmod +x drain
export FABDIAG_WATCH_STALL_COMMAND=./drain

darken() {
    rig on "$1" nft -f - <<END
add table ip rig
add chain ip rig in { type filter hook input priority 0; }
add chain ip rig out { type filter hook output priority 0; }
add rule ip rig in iifname != lo drop
add rule ip rig out oifname != lo drop
END
}

has_all_ranks() { (($(rig exec "$FABDIAG" top -b -n 1 2>&1 | grep -cE ' n[1-4] +[a-z]') >= 4)); }

# Standard error comes only from the nodes that can still reach srun.
for dark in n3 n1; do
    rm -f called
    start_ring 4 '--on-lost-node exit'
    eventually has_all_ranks
    darken $dark
    eventually grep -q 'ending the job' stderr
    contains "$dark is named as gone" "$(first_sentence)" "rank $((${dark#n} - 1)) ($dark) cannot be seen"
    is "and no other node" "$(grep 'cannot be seen' stderr | grep -vc "($dark)")" 0
    eventually test -s called
    rig heal
    wait $!
    status=$?
    check "the job is ended" test $status != 0 -a $status != 124
    is "the site's command gets that node, once" "$(<called)" "lost $dark"
done

done_testing
