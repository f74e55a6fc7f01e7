#!/bin/bash
# A node that is broken is never a skip, but a feature that is lacking is.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tasks.sh
. "$TOP/t/tasks.sh"

host=$(uname -n)
write_passing pair.yaml
write_passing probed.yaml 'needs: [rendezvous]'
write_passing own.yaml 'env: {FI_UNIVERSE_SIZE: 64}'
write_passing limited.yaml $'limits: {files: 200}\nendpoint: {expect: [ok, error]}'

# without_tcp ARGUMENT...: task 1 has no tcp, as if its NIC were down.
without_tcp() {
    new_job
    start_task 0 2 "$@" -p tcp -d lo
    FI_PROVIDER=shm start_task 1 2 "$@" -p tcp -d lo
    await_job
}

for name in pair probed limited; do
    without_tcp run --json results.json $name.yaml
    exits "$name.yaml stops at a node that lacks the provider" 3 "on $host: libfabric does not offer tcp"
    results_are "and is no skip" '[.cases[].verdict]' '[]'
done
without_tcp run --json results.json own.yaml
exits "where the case's own variables may be the cause, it fails" 1
results_are "and names the node" '.cases[0].failed_hosts[]' "$host"
write_passing own-probed.yaml $'env: {FI_UNIVERSE_SIZE: 64}\nneeds: [rendezvous]'
without_tcp run --json results.json own-probed.yaml
results_are "so does one whose probe cannot be set up" '.cases[0] | [.verdict, .stage]' '["fail","set-up"]'
without_tcp explore --out found
exits "explore stops" 3 "libfabric does not offer tcp"
without_tcp report pair.yaml --out reported
exits "report stops" 3 "libfabric does not offer tcp"
without_tcp links
exits "links stops" 3 "libfabric does not offer tcp"
without_tcp triage
exits "triage stops" 3 "libfabric does not offer tcp"

echo 'steps: [alloc: {rank: 0, id: memory, size: 8, kind: device}]' >gpu.yaml
CUDA_VISIBLE_DEVICES=broken LD_LIBRARY_PATH=$BUILD/t/cuda run_cases -p shm gpu.yaml
exits "a GPU whose driver is broken fails the cases that need it" 1
contains "and says why" "$(<stdout)" "cuInit returned error 999"

STRICT_MODES=msg-prefix FI_PROVIDER_PATH=$BUILD/t/strict run_cases -p strict "$SCENARIOS/passing" --case multi-receive
exits "a feature that is lacking" 0
contains "is a skip" "$(jq -r '.cases[0] | "\(.verdict): \(.message)"' results.json)" "skip: strict has no reliable endpoint with"

if ! unshare -rm true 2>/dev/null; then
    skip "a small /dev/shm" "there are no user namespaces"
    done_testing
    exit
fi

# with_spare MIB ARGUMENT...: /dev/shm has that much more than the 16 MiB a CPU that shm wants free.
with_spare() {
    local size=$((16 * $(getconf _NPROCESSORS_ONLN) + $1))
    capture unshare -rm sh -c "mount -t tmpfs -o size=${size}m none /dev/shm && exec \"\$@\"" \
        sh "$FABDIAG" "${@:2}"
}

printf 'matrix: {n: [1, 2, 3, 4, 5, 6, 7, 8]}\nsteps: [pingpong: {between: [0, 1], size: 8}, sleep: 100ms]\n' >many.yaml
with_spare 32 run -p shm --json results.json many.yaml probed.yaml
results_are "cases overlap only as far as /dev/shm allows" '.summary | [.pass, .skip]' '[9,0]'
with_spare 32 run -p shm --set run.jobs=8 --json results.json many.yaml
results_are "whatever run.jobs says" '.summary | [.pass, .skip]' '[8,0]'
# Rank 0 has taken its share by the time that rank 1 starts again.
printf 'steps: [kill: 1, restart: 1]\n' >late.yaml
with_spare 0 run -p shm late.yaml
exits "a case that does not fit" 3 "no room for this case's ranks: /dev/shm has only"
with_spare -15 run -p shm pair.yaml
exits "a provider that does not fit" 3 "/dev/shm has only"
with_spare -15 run -p all pair.yaml
exits "is not left out of all" 3 "/dev/shm has only"
FI_PROVIDER=tcp with_spare -15 run -p all -d lo pair.yaml
exits "unless it was not wanted" 0
with_spare -15 info
exits "info shows the others, and says why it is missing" 0 "/dev/shm has only"
with_spare -15 doctor -p all -d shm
contains "so does doctor" "$(<stdout)" "shm is missing, since /dev/shm has only"
with_spare -15 doctor -p shm
exits "doctor fails it" 1
contains "and gives the cause" "$(<stdout)" "shm is missing, since /dev/shm has only"

done_testing
