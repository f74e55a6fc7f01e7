#!/bin/bash
# How long fabdiag takes, and whether a busy machine changes its verdicts. Run it with `make bench`
# on an idle machine. Arguments are passed to every `fabdiag run`, such as --libfabric DIR.
#
# The peer is libfabric's own fi_pingpong, started for one message: what a test costs when it is a
# pair of programs.
options=("$@")
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

ROUNDS=5
FURTHER_CASES=100
hogs=()

stop_hogs() { ((${#hogs[@]} == 0)) || kill "${hogs[@]}"; hogs=(); }
at_exit stop_hogs

seconds_of() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null 2>&1
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'
}

median_seconds_of() {
    local round
    for ((round = 0; round < ROUNDS; round++)); do seconds_of "$@"; done | sort -g |
        sed -n "$((ROUNDS / 2 + 1))p"
}

run() { "$FABDIAG" run "${options[@]}" "$@"; }

run_peer() {
    local command=(env FI_TCP_IFACE=lo timeout 10 fi_pingpong -p "$1" -e rdm -m tagged -I 1 -S 8)
    "${command[@]}" &
    until "${command[@]}" 127.0.0.1; do kill -0 $! || break; done
    wait $!
}

# show MEASURE SECONDS [TARGET]
show() { printf '  %-44s %8.3f s  %s\n' "$1" "$2" "${3:+target $3 s}"; }

# Those that are not allowed: all but flaky defects, and races that only went one way.
changed_verdicts() {
    jq -r --slurp '
        [.[0].cases, .[1].cases] | transpose[]
        | select(.[0].verdict != .[1].verdict)
        | select(.[1].verdict == "fail" or (any(.flaky or (.message | test("the race only"))) | not))
        | "    \(.[0].id): \(.[0].verdict), then \(.[1].verdict): \(.[1].message)"' idle.json busy.json
}

# measure PROVIDER PER_CASE_TARGET LIBRARY_TARGET
measure() {
    local one many
    echo "$1"
    one=$(median_seconds_of run -p "$1" one.yaml)
    many=$(median_seconds_of run -p "$1" many.yaml)
    if command -v fi_pingpong >/dev/null; then
        show "fi_pingpong, one message" "$(median_seconds_of run_peer "$1")"
    fi
    show "one case" "$one" 1
    show "each further case" "$(awk "BEGIN { print ($many - $one) / $FURTHER_CASES }")" "$2"
    show "the smoke set" "$(median_seconds_of run -p "$1" -t smoke)" 3
    show "the library" "$(seconds_of run -p "$1" --json idle.json)" "$3"
    for _ in 1 2; do
        while :; do :; done &
        hogs+=($!)
    done
    show "the library, beside two busy loops" "$(seconds_of run -p "$1" --json busy.json)"
    stop_hogs
    changed_verdicts >changed
    echo "  idle $(jq -c .summary idle.json), busy $(jq -c .summary busy.json)"
    echo "  verdicts that should not have changed: $(wc -l <changed)"
    cat changed
}

write_passing one.yaml
write_passing many.yaml "matrix: {n: [$(seq -s, 0 "$FURTHER_CASES")]}"
run -p shm one.yaml >/dev/null || exit
echo "$(nproc) CPUs, libfabric $(run -p shm one.yaml --json - | jq -r .libfabric); medians of $ROUNDS, but for the library"
measure shm 0.03 60
measure tcp 0.15 120
