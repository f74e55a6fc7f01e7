#!/bin/bash
# `fabdiag links` on eight real nodes, of which one is slowed or one link is cut.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"

start_cluster 8

# links NODES ARGUMENT...
links() { capture rig exec srun --mpi=pmi2 -N "$1" "$FABDIAG" links -p tcp --json results.json "${@:2}"; }
suspects='[.suspects[] | .hosts, .kind, .nic]'

links 8 -d fab0
exits "a healthy fabric exits 0" 0
results_are "after all pairs in seven rounds" '[.nics[0].rounds, (.pairs | length), .suspects]' '[7,28,[]]'

rig slow n6 20mbit
links 8 -d fab0
exits "a slowed node exits 1" 1
results_are "and is the only suspect" "$suspects" '[["n6"],"slow","fab0"]'
check "the report ends with what is wrong" grep -qE '^n6 is slow to all 7 peers \([0-9.]{1,4} MB/s, median ' <(tail -n 2 stdout)
is "and what to exclude" "$(tail -n 1 stdout)" "To avoid that: --exclude=n6"
FABDIAG=$FABDIAG LINKS_OPTIONS="-p tcp -d fab0" \
    rig exec sbatch -Q -w 'n[4-7]' -o job.log "$TOP/examples/check-nodes.sbatch" hostname
eventually has_no_job
is "the example job keeps away from it" "$(grep -x 'n.' job.log | sort | xargs)" "n4 n5 n7"
rig heal

rig cut n2 n5
links 8 -d fab0
results_are "a cut link is the only suspect" "$suspects" '[["n2","n5"],"unreachable","fab0"]'
results_are "after a retest" '[.pairs[] | select(.status == "unreachable") | .retest.status]' '["unreachable"]'
rig heal

for peer in n1 n2 n4; do rig cut n3 $peer; done
links 4 --set links.timeout=1s
results_are "every NIC is tested, and a node is unreachable on one" "[.nics[].name] + $suspects | sort" \
    '["fab0","fab0","mgmt0","unreachable",["n3"]]'
rig heal

rig on n1 ip link set fab0 down
links 3 -d fab0
results_are "a node whose NIC is down is named, even the first" "$suspects" '[["n1"],"absent","fab0"]'
rig on n3 ip link set fab0 down
for named in "" --domain=fab0,mgmt0; do
    links 4 ${named:+"$named"}
    exits "a NIC that is down on half of the nodes exits 1 ${named:-unnamed}" 1
    results_are "and they are the suspects" "$suspects" '[["n1"],"absent","fab0",["n3"],"absent","fab0"]'
done
for node in n1 n3; do rig on $node ip link set fab0 up; done

rig on n2 ip link add extra0 type veth peer name extra1
rig on n2 ip address add 10.79.0.2/24 dev extra0
for nic in extra0 extra1; do rig on n2 ip link set $nic up; done
links 3
results_are "one node's extra NIC is no fault of the others" '[(.nics | length), .suspects]' '[3,[]]'
links 3 -d fab0,extra0
results_are "unless it is asked for" .exclude 'n[1,3]'
rig on n2 ip link delete extra0

for pair in "n1 n2" "n1 n3" "n2 n3"; do rig cut "${pair% *}" "${pair#* }"; done
links 3 --set links.timeout=1s
exits "a fabric that is dead as a whole exits 1, though another network works" 1
results_are "and excludes nobody" "$suspects + [.exclude]" '[[],"unreachable","fab0",""]'
rig heal

links 2 -p shm
exits "a provider that cannot cross nodes is refused" 3 "shm cannot cross nodes"

prolog() { FABDIAG=$FABDIAG PROVIDER=$1 RESULTS=prolog.json capture rig on n1 "$TOP/examples/node-prolog.sh"; }
prolog shm
exits "the example prolog accepts a healthy node" 0
prolog verbs
exits "and not one that lacks the provider" 1 "verbs is not healthy on n1"

done_testing
