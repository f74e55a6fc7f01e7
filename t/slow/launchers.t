#!/bin/bash
# Every launcher that Debian has, in a real Slurm cluster; nodes that differ; and faults in the job.
new=${LIBFABRIC_NEW:+$(realpath -m -- "$LIBFABRIC_NEW")}
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"

for program in mpiexec.hydra mpirun.openmpi; do
    command -v $program >/dev/null || missing_rig "no $program; install mpich and openmpi-bin"
done
[[ -n $new ]] || missing_rig "set LIBFABRIC_NEW to the prefix of libfabric 2.6"
start_cluster 4
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

write_passing pair.yaml
write_failing bad.yaml
run=("$FABDIAG" run -p tcp -d fab0 --json results.json)

# launches NAME COMPONENT LAUNCHER...
launches() {
    rm -f results.json
    capture rig exec "${@:3}" "${run[@]}" -v --format pretty pair.yaml bad.yaml </dev/null
    exits "$1 passes on the run's code" 1 "bootstrap $2 is taken"
    results_are "$1 starts one job on all nodes" '[.bootstrap, .tasks, .hosts, .summary.pass]' \
        "[\"$2\",4,[\"n1\",\"n2\",\"n3\",\"n4\"],1]"
}
launches "srun --mpi=pmi2" pmi2 srun --mpi=pmi2 -N4
contains "one line names the hosts where a case failed" "$(<stdout)" "FAIL  bad on n[2,4]"
launches "srun --mpi=pmix" pmix srun --mpi=pmix -N4
contains "its rerun command has that flag" "$(jq -r '.cases[1].rerun' results.json)" "srun --mpi=pmix -N4 -n4 "
launches Hydra pmi2 salloc -N4 mpiexec.hydra -n 4 -ppn 1
launches "Hydra where PMIx is Slurm's default" pmi2 env SLURM_MPI_TYPE=pmix salloc -N4 mpiexec.hydra -n 4 -ppn 1
launches "Open MPI's mpirun" pmix salloc -N4 mpirun.openmpi -n 4 --map-by node --bind-to none \
    --mca oob_tcp_if_include mgmt0
lacks "whose terminal is not taken for the person's" "$(<stdout)" $'\e'

capture rig exec salloc -N4 "$FABDIAG" run -p shm pair.yaml
exits "bare in an allocation, it gives the srun line" 0 "using this node only; for the whole allocation, run: srun"

cat >odd <<END
#!/bin/sh
[ "\$(hostname)" != n3 ] || export LD_LIBRARY_PATH=$new/lib
[ "\$(hostname)" != n2 ] || export FI_UNIVERSE_SIZE=99
exec "\$@"
END
chmod +x odd
capture rig exec srun --mpi=pmi2 -N4 ./odd "$FABDIAG" run -p shm --json results.json pair.yaml
contains "another libfabric is pointed out" "$(<stdout)" "# Nodes differ: n3 has libfabric 2.6.0, but n[1-2,4] have libfabric 1."
contains "and a setting" "$(<stdout)" "n2 has FI_UNIVERSE_SIZE=99, but n[1,3-4] have no FI_UNIVERSE_SIZE"
results_are "and the providers" '[.differences[] | select(.name == "net") | .hosts]' '[["n3"]]'

rig on n3 ip link set fab0 down
capture rig exec srun --mpi=pmi2 -N4 "${run[@]}" -t smoke
exits "a node whose NIC is down stops the run" 3 "on n3: libfabric does not offer tcp;ofi_rxm on the domain fab0"
results_are "and no case is skipped for it" .summary.skip 0
rig on n3 ip link set fab0 up

cat >switch <<END
#!/bin/sh
echo "\$*" >>switched
if [ "\$1" = down ]; then $RIG cut "\$2" "\$3"; else $RIG heal; fi
END
chmod +x switch
cutting=(srun --mpi=pmi2 -N3 "${run[@]}" --set fault.link-command=./switch)
capture rig exec "${cutting[@]}" -t link
results_are "the link scenarios run, and nothing unexplained fails" '[.total, .summary.skip, .summary.fail]' '[5,0,0]'
is "the command gets the state and both hosts" "$(head -n 2 switched)" $'down n1 n2\nup n1 n2'
capture rig exec "${cutting[@]}" --set fault.link-command=false -t link
exits "a command that fails stops the run" 3 "fault.link-command with 'down n1 n2' exited with code 1"

# in_background COMMAND...: until its first case has passed.
in_background() {
    rm -f results.json switched
    : >stdout
    rig exec timeout 100 "$@" >stdout 2>stderr &
    launcher=$!
    eventually grep -q '^ok 1 ' stdout
}

# ends NAME MESSAGE
ends() {
    wait "$launcher"
    check "$1 is no success" test $? != 0
    contains "$1 is named" "$(<stderr)" "$2"
    results_are "$1 keeps the results so far" '[.cases[].id]' '["pair"]'
    check "$1 leaves no process" eventually has_no_processes
}

printf 'timeout: 1h\nsteps: [link: {between: [0, 1], state: down}, sleep: 90s]\n' >cut.yaml
in_background "${cutting[@]}" --set control.interface=fab0 --set deadline.agent=3s pair.yaml cut.yaml
ends "a cut between a task and its parent" "task 1 on n2 cannot be reached from n1"
is "and the link is mended even so" "$(tail -n 1 switched)" "up n1 n2"

is_cut() { grep -qs ^down switched; }
in_background "${cutting[@]}" pair.yaml cut.yaml
eventually is_cut
kill -KILL "$(agent_on n1)"
ends "the death of task 0 while a link is cut" "task 1 on n2 has"
is "and another task mends it" "$(tail -n 1 switched)" "up n1 n2"

in_background "${cutting[@]}" pair.yaml cut.yaml
eventually is_cut
rig exec scancel "$(running_job).0"
ends "a step that is cancelled while a link is cut" "run: <fault.link-command> up n1 n2"
rig heal

printf 'timeout: 1h\nsteps: [sleep: 150s]\n' >endless.yaml
for mpi in pmi2 pmix; do
    endless=(srun "--mpi=$mpi" -N4 "${run[@]}" --set run.jobs=1 --set deadline.agent=3s pair.yaml endless.yaml)
    in_background "${endless[@]}"
    kill -KILL "$(agent_on n3)"
    ends "a lost task under $mpi" "task 2 on n3 is lost"
    in_background "${endless[@]}"
    kill -STOP "$(agent_on n4)"
    ends "a stopped task under $mpi" "task 3 on n4 has stopped answering"
done

cat >late <<'END'
#!/bin/sh
[ "$(hostname)" != "$1" ] || exec sleep 150
shift
exec "$@"
END
chmod +x late

# never_arrives HOST MESSAGE LAUNCHER...: the step ends although that task does not.
never_arrives() {
    capture rig exec timeout 100 "${@:3}" ./late "$1" "${run[@]}" --set deadline.startup=3s pair.yaml </dev/null
    is "under ${*:3}, $1 is waited for no longer" "$((status == 0 || status == 124))" 0
    contains "and is named" "$(<stderr)" "$2 did not start"
}
never_arrives n3 "task 2 on n3" srun --mpi=pmi2 -N4
never_arrives n3 "task 2 on n3" srun --mpi=pmix -N4
never_arrives n1 "task 0 on n1" srun --mpi=pmix -N4
never_arrives n3 "task 2" salloc -N4 mpiexec.hydra -n 4 -ppn 1

done_testing
