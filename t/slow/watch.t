#!/bin/bash
# fabdiag watch on real programs, Open MPI's and fi_pingpong, within and across the nodes of Slurm.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/slurm.sh
. "$TOP/t/slurm.sh"

app=app$$ # found by name, while other suites run theirs
mpicc.openmpi -o "$app" "$TOP/t/programs/mpi.c" || missing_rig "it needs libopenmpi-dev"
command -v fi_pingpong >/dev/null || missing_rig "it needs fi_pingpong"
start_cluster 4
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_pml=cm OMPI_MCA_mtl=ofi OMPI_MCA_btl=self OMPI_MCA_mtl_ofi_provider_include='tcp;ofi_rxm'
export OMPI_MCA_mpi_yield_when_idle=1 FI_TCP_IFACE=fab0
watch=("$FABDIAG" watch --stall 3s --on-stall exit --json results.json --)

# says NAME PART...: the last command has exited other than 0, with a finding for each part.
says() {
    local part
    for part in "${@:2}"; do
        [[ $status != 0 && $status != 124 && $(jq -r '.findings[].message' results.json) == *"$part"* ]] && continue
        fail "$1" "expected: $part" "exit $status" "$(<stderr)"
        return
    done
    pass "$1"
    rm results.json
}

across() { capture rig exec timeout 60 srun --mpi=pmix -N"$1" "${@:2}"; }
across 2 "${watch[@]}" "./$app" wrong-tag
is "--on-stall exit ends the job with 1" "$status" 1
says "a wrong tag" "rank 1 (n2) waits for tag 8888 from rank 0, 1 MiB" \
    "rank 0 (n1) has sent 1 MiB with tag 7777 to rank 1, which no posted receive allows"
across 2 "${watch[@]}" "./$app" send-first
says "two large sends" "ranks 0-1 (n[1-2]) wait for each other"
across 4 "${watch[@]}" "./$app" first-killed
says "a killed rank, whose agent was the hub" "rank 0 (n1) has died of SIGKILL" "ranks 1-3 (n[2-4]) wait for tag 4 from rank 0"
across 3 "$FABDIAG" watch --stall 1s --json results.json -- "./$app" late-root 3
exits "a long computation ends well" 0 "rank 0 (n1) has not called libfabric"
contains "and the collective is named" "$(<stderr)" "wait for MPI_Bcast's tag from rank 0"
is "and is not called a deadlock" "$(grep -ciE 'cycle|deadlock|points at' stderr) $(jq -c '[.reason, (.ranks | length)]' results.json)" '0 ["end",3]'

rig exec timeout 60 srun --mpi=pmix -N2 "${watch[@]}" "./$app" busy-pair >stdout 2>stderr &
eventually grep -q running stdout
job=$(running_job)
rig exec srun --overlap --jobid "$job" -N2 "$FABDIAG" top -n 1 >nics 2>&1
is "beside a job, top shows every node's NICs" "$(awk '$2 == "fab0" && $7 > 0 { print $1 }' nics | xargs)" "n1 n2"
rig exec srun --overlap --jobid "$job" --mpi=pmi2 -N2 env -u FI_TCP_IFACE "$FABDIAG" doctor -p tcp --like "$app" >checks 2>&1
contains "and doctor takes on its settings" "$(<checks)" FI_TCP_IFACE=fab0
rig cut n1 n2
wait $!
status=$?
says "a cut link" "that points at the fabric"
rig heal

capture rig on n1 "${watch[@]}" mpirun.openmpi -n 2 "./$app" wrong-communicator
says "before mpirun: a wrong communicator" "only the communicator differs"
capture rig on n1 mpirun.openmpi -n 4 "${watch[@]}" "./$app" receive-first
says "after mpirun: a ring, folded" "ranks 0-3 (n1) wait for tag 6 from ranks 0-3" "0 -> 1 -> 2 -> 3 -> 0"
capture rig on n1 mpiexec.hydra -n 2 "${watch[@]}" "$BUILD/t/programs/pair" tcp wrong-tag
results_are "under Hydra, the tasks find each other" '[.complete, (.ranks | length)]' '[true,4]'

cat >pingpong <<'END'
#!/bin/bash
command=(fi_pingpong -p tcp -e rdm -m tagged -S 64 -I "$1")
((SLURM_PROCID)) || exec "${command[@]}"
until "${command[@]}" n1; do sleep 0.2; done
END
chmod +x pingpong
across 2 "$FABDIAG" watch --json results.json -- ./pingpong 100
is "fi_pingpong runs, and is followed" "$status $(jq '[.ranks[] | select(.completions >= 200)] | length' results.json)" "0 2"
rig exec timeout 60 srun -N2 "${watch[@]}" ./pingpong 1000000000 >stdout 2>stderr &
is_running() { rig exec "$FABDIAG" top -b -n 1 2>&1 | grep -q ' n2 *running'; }
check "top attaches from the head" eventually is_running
rig cut n1 n2
wait $!
status=$?
says "and its cut link is explained" "that points at the fabric"

done_testing
