#!/bin/bash
# `fabdiag doctor` and `fabdiag triage` on one node, whose /sys, /proc and /dev are made up.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

card=sys/class/infiniband/mlx5_0
# put FILE TEXT
put() { mkdir -p "${1%/*}" && echo "$2" >"$1"; }

make_healthy_node() {
    rm -rf sys proc dev
    mkdir -p dev/shm
    put $card/fw_ver 20.31.1014
    put $card/ports/1/state '4: ACTIVE'
    put $card/ports/1/link_layer InfiniBand
    put $card/ports/1/rate '200 Gb/sec (4X HDR)'
    put $card/ports/1/counters/symbol_error 0
    put $card/device/local_cpulist 0-7,16-23
    for which in current max; do
        put $card/device/${which}_link_speed '16.0 GT/s PCIe'
        put $card/device/${which}_link_width 16
    done
    put proc/self/status $'Name:\tfabdiag\nCpus_allowed_list:\t8,20-21'
    put proc/sys/kernel/yama/ptrace_scope 0
    put proc/meminfo $'HugePages_Total:   4\nHugePages_Free:    4\nHugepagesize:    2048 kB'
}

roots=(--set host.sysfs=sys --set host.procfs=proc --set host.devfs=dev)
doctor() { fabdiag doctor "${roots[@]}" --json results.json "$@"; }

# finds NAME CHECK STATUS PART: PART is in the message or the advice.
finds() {
    local got
    got=$(jq -r --arg id "$2" '.checks[] | select(.id == $id) | "\(.status): \(.message) / \(.advice)"' results.json)
    if [[ $got == "$3: "*"$4"* ]]; then pass "$1"; else fail "$1" "expected: $3: $4" "     got: $got"; fi
}

make_healthy_node
doctor -p shm
exits "warnings alone exit 0" 0
finds "it names the library" libfabric ok "libfabric $(libfabric_version), from /"
finds "the port" ports ok "mlx5_0:1 is up"
finds "its rate" link-rate ok "200 Gbit/s"
finds "its firmware" firmware ok 20.31.1014
finds "its slot" pcie ok "16 GT/s x16"
finds "its counters" nic-errors ok "no error"
finds "a task with one CPU near the NIC is near" binding ok mlx5_0:1
finds "huge pages" huge-pages ok "4 huge pages of 2 MiB"
finds "a transfer is made" loopback ok "shm carries"
finds "a fast NIC that no provider uses is pointed out" provider warn "the node has a NIC for verbs"
results_are "whatever is not well has advice" \
    '[.checks[] | select(.status | IN("warn", "fail")) | .advice != ""] | unique' '[true]'

put $card/ports/1/counters/symbol_error 12
put $card/device/current_link_width 8
put proc/self/status $'Cpus_allowed_list:\t8-15'
put proc/sys/kernel/yama/ptrace_scope 2
put proc/meminfo $'HugePages_Total:   4\nHugePages_Free:    0\nHugepagesize:    2048 kB'
true &
wait $!
: >"dev/shm/$!:0:0"
: >"dev/shm/$$:0:0"
(ulimit -S -l 64 && doctor -p shm)
finds "errors since boot" nic-errors warn "symbol_error at 12"
finds "a narrow slot" pcie warn "x8, but can do 16 GT/s x16"
finds "a task far from its NIC" binding warn "CPUs 0-7,16-23"
finds "ptrace_scope" cma warn "ptrace_scope is 2"
finds "huge pages that are all taken" huge-pages warn "all 4"
finds "a dead rank's file, and not a live one's" dev-shm warn "1 file in"
finds "a low memlock, on any provider" memlock warn "memlock is 64 KiB"

make_healthy_node
put $card/ports/1/state '1: DOWN'
rmdir dev/shm
doctor -p shm
exits "a failed check exits 1" 1
finds "a fabric with no port up" ports fail "mlx5_0:1 is down"
finds "no /dev/shm, for a provider that needs it" dev-shm fail "cannot be written"

make_healthy_node
doctor -p cxi,shn,shm
exits "a missing provider exits 1" 1
finds "it is not in this libfabric" provider fail "no provider 'cxi'"
finds "or it is misspelt" provider fail "did you mean 'shm'?"
finds "the others are checked all the same" loopback ok shm
FI_PROVIDER=^shm doctor -p shm
finds "or FI_PROVIDER hides it" provider fail "FI_PROVIDER=^shm leaves it out"
doctor -p tcp -d absent0
finds "or it lacks the domain" provider fail "tcp has no domain 'absent0'"
if "$FABDIAG" params --json - | jq -e .libfabric_parameters.verbs >/dev/null && [[ ! -e /dev/infiniband ]]; then
    doctor -p verbs
    finds "or the node lacks its device" provider fail "verbs is built in, but the node has no /dev/infiniband"
else
    skip "or the node lacks its device" "that needs a libfabric with verbs, and no such NIC"
fi

mkdir broken && echo 'not a library' >broken/libfabric.so.1
doctor --libfabric broken
exits "a libfabric that does not load is a failed check" 1
finds "with the loader's words" libfabric fail libfabric.so.1
finds "and the node is still checked" ports ok "is up"
mkdir stuck && mkfifo stuck/libfabric.so.1
doctor --libfabric stuck --set deadline.setup=100ms
finds "one that hangs gets other advice" libfabric fail "raise deadline.setup"

FI_LOG_LEVL=warn fi_log_prov=shm FI_TCP_IFACE=lo FI_MR_CACHE_MAX_COUNT=1 FI_NONSENSE_ENTIRELY=1 doctor -p shm
finds "a misspelt variable" variables warn "FI_LOG_LEVL is not a variable of this libfabric; did you mean FI_LOG_LEVEL?"
finds "one in lower case" variables warn "Rename fi_log_prov to FI_LOG_PROV"
finds "another provider's" variables warn "FI_TCP_IFACE is ignored by shm"
finds "one of a cache that the provider does not use" variables warn "FI_MR_CACHE_MAX_COUNT is ignored by shm"
lacks "a name like none gets no guess" "$(grep -o 'FI_NONSENSE_ENTIRELY[^;]*;[^;]*' stdout || echo none)" "did you mean"
FI_SHM_DISABLE_CMA=1 FI_LOG_PROV=$'\e[2J' doctor -p shm
finds "variables that are read are fine" variables ok FI_SHM_DISABLE_CMA=1
lacks "and their text stays text" "$(<stdout)" $'\e'
FI_MR_CACHE_MONITOR=uffd doctor -p shm
finds "a monitor that does not exist" variables warn "FI_MR_CACHE_MONITOR=uffd is no monitor"
FI_MR_CACHE_MONITOR=kdreg2 doctor -p shm
finds "kdreg2 without its device" kdreg fail "/dev/kdreg2 is missing"

fabdiag doctor --json absent/results.json
exits "a report that could not be written is refused first" 2 absent

triage() { fabdiag triage "${roots[@]}" --json results.json "$@"; }
rm -r sys/class/infiniband
triage -p shm
exits "triage of a healthy node exits 0" 0
results_are "after doctor and the smoke set" '[.verdict, .suspects, .links, .doctor.format, .smoke.summary.fail]' \
    '["healthy",[],null,"fabdiag-doctor/1",0]'
is "with one conclusion" "$(grep -c '^Conclusion: ' stdout)" 1
FI_PROVIDER=tcp triage -p shm
exits "a wrong setting exits 1" 1
is "and the report ends with the change to make" "$(tail -n 1 stdout)" "Unset FI_PROVIDER, or change it."
FI_PROVIDER_PATH=$BUILD/t/planted PLANTED_BASE=shm PLANTED_DEFECT=cancel-adds-entry triage -p planted --set deadline.wait=1s
exits "a provider that fails a smoke scenario exits 1" 1
results_are "and no node is blamed" '[.verdict, .exclude]' '["provider",""]'
contains "the advice has the command that shows it" "$(tail -n 1 stdout)" " -p planted --case "
triage -p shm,tcp
exits "triage takes one provider" 2 "one provider at a time"

done_testing
