#!/bin/bash
# What fabdiag's own loops cost, with counters and the event log on, and what `watch` adds to a
# program's. Run it with `make bench` on an idle machine,
# or with providers as arguments. ROUNDS sets how often each program runs.
#
# The limit is t/bench/bare.c. The peers are fi_pingpong and, if it is on PATH, fabtests'
# fi_rdm_tagged_bw. Each round runs every program once, and a ratio is taken within a round, because
# a machine's speed drifts. All are pinned to the same two CPUs.

# The peers listen on every interface, so they get a network that has only loopback.
if [[ ! ${IN_OWN_NETWORK:-} ]]; then
    IN_OWN_NETWORK=1 exec unshare --map-current-user --keep-caps --net "$0" "$@"
fi
ip link set lo up || exit
(($#)) || set -- shm tcp
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

ROUNDS=${ROUNDS:-15}
MIB=1048576
mapfile -t cpus < <(taskset -cp $$ | sed 's/.*: //' | tr , '\n' | tr - ' ' |
    while read -r first last; do seq "$first" "${last:-$first}"; done)

# own PROVIDER STEP MEASURE
own() {
    echo "steps: [{stream: {rank: 0, to: 1, size: 8, count: 100}}, $2]" >step.yaml
    "$FABDIAG" run -p "$1" step.yaml --json - | jq ".cases[0].measures.it | $3"
}

# own_stream PROVIDER SIZE COUNT VERIFY: messages a second, as for the others.
own_stream() {
    own "$1" "{stream: {rank: 0, to: 1, size: $2, count: 100, verify: $4}},
        {stream: {id: it, rank: 0, to: 1, size: $2, count: $3, verify: $4}}" '.messages / .seconds'
}

own_latency() {
    own "$1" "{pingpong: {id: it, between: [0, 1], size: 8, iterations: $2, verify: false}}" .mean_us
}

bare() { timeout 60 "$BUILD/t/bench/bare" "$@"; }

# pair SOURCE_OPTION COMMAND...: the last line that its client prints. On shm, fabtests names an
# endpoint after its source address.
pair() {
    timeout 60 taskset -c "${cpus[1]}" "${@:2}" ${1:+"$1" 127.0.0.1} >/dev/null 2>&1 &
    until [[ $(ss -Hltn) ]]; do kill -0 $! || return; done
    timeout 60 taskset -c "${cpus[0]}" "${@:2}" ${1:+"$1" 127.0.0.2} 127.0.0.1 | tail -n 1
    wait $!
}

peer_latency() {
    pair '' fi_pingpong -p "$1" -e rdm -m tagged -S 8 -I "$2" | awk '{ print $(NF - 1) }'
}

peer_checked_stream() {
    pair -s fi_rdm_tagged_bw -p "$1" -b -v -S $MIB -W 16 -I "$2" | awk '{ print 1e6 / $(NF - 1) }'
}

# note NAME COMMAND...
note() {
    local value
    value=$("${@:2}")
    [[ $value =~ ^[0-9] ]] || { echo "${0##*/}: no figure from: ${*:2}" >&2 && exit 1; }
    echo "$value" >>"figures/$1"
}

# run_round PROVIDER SMALL_COUNT: the counts make each run last a few tenths of a second.
run_round() {
    note watched-latency "$FABDIAG" watch -- "$BUILD/t/bench/bare" "$1" latency 8 "$2"
    note bare-latency bare "$1" latency 8 "$2"
    note latency own_latency "$1" "$2"
    if command -v fi_pingpong >/dev/null; then note peer-latency peer_latency "$1" "$2"; fi
    note bare-rate bare "$1" stream 8 $((2 * $2))
    note rate own_stream "$1" 8 $((2 * $2)) false
    note bare-unchecked bare "$1" stream $MIB 1500
    note unchecked own_stream "$1" $MIB 1500 false
    note checked own_stream "$1" $MIB 1500 true
    if command -v fi_rdm_tagged_bw >/dev/null; then note peer-checked peer_checked_stream "$1" 192; fi
}

quartiles() { jq -sr 'sort | [.[length * (1, 2, 3) / 4 | floor]] | join(" ")'; }

# show TITLE OURS THEIRS UNIT SCALE TARGET
show() {
    [[ -e figures/$3 ]] || { printf '  %-40s its peer is not installed\n' "$1" && return; }
    local ours theirs low ratio high
    read -r _ ours _ < <(jq ". * $5" "figures/$2" | quartiles)
    read -r _ theirs _ < <(jq ". * $5" "figures/$3" | quartiles)
    read -r low ratio high < <(paste "figures/$2" "figures/$3" | awk '{ print $1 / $2 }' | quartiles)
    printf '  %-40s %6.3f / %6.3f %-4s = %5.2f (%.2f to %.2f)  target %s\n' \
        "$1" "$ours" "$theirs" "$4" "$ratio" "$low" "$high" "$6"
}

echo "${#cpus[@]} CPUs, libfabric $(libfabric_version); medians and quartiles of $ROUNDS rounds"
for provider; do
    rm -rf figures && mkdir figures
    count=20000 kept=0.80
    [[ $provider != shm ]] || count=200000 kept=0.65
    for ((round = 0; round < ROUNDS; round++)); do run_round "$provider" $count; done
    echo "$provider"
    show "8-byte latency / bare" latency bare-latency us 1 "1.05 or less, or +0.05 us"
    show "8-byte latency / fi_pingpong" latency peer-latency us 1 "1.05 or less, or +0.05 us"
    show "bare latency under watch / bare" watched-latency bare-latency us 1 "1.05 or less, or +0.1 us"
    show "8-byte rate / bare" rate bare-rate M/s 1e-6 0.95
    show "1 MiB unchecked / bare" unchecked bare-unchecked GB/s $MIB/1e9 0.95
    show "1 MiB checked / unchecked" checked unchecked GB/s $MIB/1e9 $kept
    show "1 MiB checked / fabtests checked" checked peer-checked GB/s $MIB/1e9 5
done
