#!/bin/bash
# `fabdiag doctor` and `fabdiag triage` on eight real nodes, of which one is odd, slow or cut off.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"

start_cluster 8

# The variables in ODD are set on n3 alone.
cat >odd <<'END'
#!/bin/bash
[[ $SLURMD_NODENAME != n3 ]] || export ${ODD:-NOTHING=}
exec "$@"
END
chmod +x odd
# launch NODES COMMAND [OPTION]...
launch() { capture rig exec srun --mpi=pmi2 -N "$1" ./odd "$FABDIAG" "${@:2}" -p tcp -d fab0 --json results.json; }

ODD=FI_UNIVERSE_SIZE=9 launch 8 doctor
exits "doctor on eight nodes" 0
results_are "groups those that are alike" '[.groups[] | [(.hosts | length), .odd_in]]' '[[7,[]],[1,["variables"]]]'
contains "and shows the odd one out" "$(<stdout)" $'Alike: n[1-2,4-8]\nOdd one out: n3, in variables'
results_are "a finding that all share is listed once" '[.checks[] | select(.id == "loopback") | [.status, (.hosts | length)]]' '[["ok",8]]'

rig slow n6 20mbit
launch 8 triage
exits "triage of a slowed node exits 1" 1
results_are "it is the only suspect" '[.suspects[] | .hosts, .stage]' '[["n6"],"links"]'
is "the last line excludes it" "$(tail -n 1 stdout)" "Run your job with --exclude=n6"
results_are "the smoke set has run on the others" '[.smoke.summary.fail, ([.smoke.cases[].hosts[]] | unique | join(""))]' '[0,"n1n2n3n4n5n7n8"]'
rig heal

ODD=FI_PROVIDER=shm launch 4 triage
results_are "a node that fails a check is excluded" '[.verdict, .exclude, .suspects[0].stage]' '["nodes","n3","doctor"]'
contains "with the cause" "$(tail -n 2 stdout)" "on n3, tcp is missing, since FI_PROVIDER=shm leaves it out"

for node in n2 n3 n4; do rig on $node ip link set fab0 down; done
capture rig exec srun --mpi=pmi2 -N 4 "$FABDIAG" triage -p tcp --json results.json
results_are "the only node whose NIC is up is not the one to blame" '[.verdict, .exclude]' '["nodes","n[2-4]"]'
results_are "nor the odd one out" '[.doctor.groups[].odd_in]' '[[]]'
results_are "the others are warned of" '[.doctor.checks[] | select(.id == "ports" and .status == "warn") | .hosts]' '[["n2","n3","n4"]]'
results_are "and are the ones that lack it" '[.suspects[] | select(.kind == "absent") | .hosts[], .nic]' \
    '["n2","fab0","n3","fab0","n4","fab0"]'

done_testing
