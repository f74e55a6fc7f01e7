#!/bin/bash
# Runs under `srun --mpi=pmi2` on a real Slurm cluster of four nodes (t/rigs/cluster.sh).
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"

start_cluster 4

# launch NODES TASKS ARGUMENT...
launch() {
    rm -f results.json
    capture rig exec srun --mpi=pmi2 -N "$1" --ntasks-per-node $(($2 / $1)) \
        "$FABDIAG" run --json results.json "${@:3}"
}

write_passing pair.yaml
write_passing together.yaml 'placement: within'
write_failing bad.yaml
cat >ring.yaml <<'END'
ranks: all
matrix: {expected: [8]}
steps:
  - check: $ranks == $expected
  - repeat:
      times: $ranks
      as: rank
      steps:
        - recv: {rank: ($rank + 1) % $ranks, size: 100KiB, tag: 1, from: $rank}
        - send: {rank: $rank, to: ($rank + 1) % $ranks, size: 100KiB, tag: 1}
END
groups='[.groups[].hosts | join("+")]'

launch 2 2 -p tcp -d fab0 pair.yaml bad.yaml
exits "a failure on two nodes" 1
results_are "tasks find each other through PMI2" '[.bootstrap, .tasks]' '["pmi2",2]'
results_are "a pair spans the nodes" '.cases[0] | [.verdict, .domain, .hosts, .failed_hosts]' \
    '["pass","fab0",["n1","n2"],[]]'
results_are "a failure names its rank's node" '.cases[1] | [.rank, .host, .hosts, .failed_hosts]' \
    '[1,"n2",["n1","n2"],["n2"]]'
is "only one task reports" "$(grep -c '^TAP version' stdout)" 1
capture rig exec sh -c "$(jq -r '.cases[1].rerun' results.json) --json again.json"
results_are "the rerun command launches the job again" '[.cases[] | .id, .failed_hosts]' \
    '["bad",["n2"]]' again.json

launch 4 4 -p tcp -d fab0 pair.yaml bad.yaml
results_are "disjoint pairs cover every task" ".cases[0] | [.verdict, $groups]" '["pass",["n1+n2","n3+n4"]]'
results_are "every pair's failure counts" '.cases[1].failed_hosts' '["n2","n4"]'

launch 3 3 -p tcp -d fab0 pair.yaml
results_are "an odd task gets a partner" ".cases[0] | [.verdict, $groups]" '["pass",["n1+n2","n3+n1"]]'

launch 2 4 -p tcp,shm pair.yaml together.yaml
exits "two tasks a node" 0
results_are "pairs cross nodes unless the scenario or shm keeps them within one" \
    "[.cases[] | $groups | join(\" \")]" '["n1+n2 n1+n2","n1 n2","n1 n2","n1 n2"]'

for fanout in 1 2 16; do
    launch 4 8 -p tcp -d fab0 --set control.fanout=$fanout ring.yaml pair.yaml
    results_are "'ranks: all' and pairs, in a tree of fanout $fanout" \
        '[.summary.pass, .cases[0].hosts, (.cases[1].groups | length)]' '[2,["n1","n2","n3","n4"],4]'
done

rig cut n3 n4
launch 4 4 -p tcp -d fab0 --set deadline.setup=3s --set deadline.wait=1s pair.yaml
results_are "a cut link fails only its pair, and results still arrive" \
    '.cases[0] | [[.groups[].verdict], .failed_hosts - ["n3", "n4"]]' '[["pass","fail"],[]]'
rig heal

capture rig exec srun -N2 "$FABDIAG" run -p tcp pair.yaml
exits "without --mpi=pmi2 it says what to type" 3 "srun --mpi=pmi2"

echo 'steps: [slep: 1s]' >typo.yaml
launch 4 4 -p tcp typo.yaml
exits "a bad scenario is exit 2" 2
is "and is reported once" "$(grep -c '^typo.yaml:1:9: ' stderr)" 1

launch 2 2 -p tcp -n 4 pair.yaml
exits "-n is for local runs" 2

launch 2 2 -p nonesuch pair.yaml
exits "no such provider is exit 3" 3 "no provider 'nonesuch'"

is_under_way() { grep -q '^ok 1 ' stdout && (($(node_files | wc -l) == 8)); }

# interrupt NAME COMMAND...
interrupt() {
    rm -f results.json
    : >stdout
    rig exec srun --mpi=pmi2 -N4 --ntasks-per-node 2 "$FABDIAG" run -p shm --set run.jobs=1 \
        --json results.json pair.yaml endless.yaml >stdout 2>stderr &
    local launcher=$!
    check "$1: ranks are up on every node" eventually is_under_way
    check "$1: their processes show" test "$(node_processes | wc -l)" -ge 16
    "${@:2}"
    wait "$launcher"
    check "$1 is no success" test $? != 0
    eventually has_no_processes
    is "$1 leaves no process" "$(node_processes)" ""
    is "$1 leaves no file" "$(node_files)" ""
    results_are "$1 keeps the results so far" '[.cases[].id]' '["pair"]'
}

signal_the_job() { rig exec scancel --signal=TERM "$(running_job)"; }
cancel_the_job() { rig exec scancel "$(running_job)"; }

printf 'timeout: 1h\nsteps: [sleep: 90s]\n' >endless.yaml
interrupt SIGTERM signal_the_job
interrupt scancel cancel_the_job

done_testing
