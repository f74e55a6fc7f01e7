#!/bin/bash
# `fabdiag links` among the processes of one node. Real nodes are in slow/links.t, and the blame in
# unit/links.c.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"

export FABDIAG_LINKS_DURATION=10ms
# With limits that nothing misses, since a busy machine could make any pair slow.
links() { fabdiag links -p shm --min-bandwidth 1B/s --max-latency 1h --json results.json "$@"; }

links -n 5 --csv pairs.csv --html report.html --record run.jsonl
exits "healthy pairs exit 0" 0
is "and say so last" "$(tail -n 1 stdout)" "No node or link is suspect."
results_are "every pair is measured once" \
    '[.format, .nics[0].rounds, (.pairs | length), ([.pairs[].hosts] | unique | length), .suspects]' \
    '["fabdiag-links/1",5,10,10,[]]'
results_are "in both directions" \
    '[.pairs[].measures | .latency_us > 0 and .bytes_per_s == ([.forward_bytes_per_s, .backward_bytes_per_s] | min)] | unique' '[true]'
is "the heat map has a row for each" "$(grep -cE "^[^ ]+/[0-4] .*[0-9]" stdout)" 5
is "the CSV has a line for each direction" "$(grep -cE '^[^,]+,[^,]+,shm,ok,[0-9]+,[0-9.]+,,$' pairs.csv)" 20
is "the page has a cell for each, and needs no other file" \
    "$(grep -oE 'title="[^"]*B/s"' report.html | wc -l) $(grep -cE 'src=|href=|<script|url\(' report.html)" "20 0"

fields() { jq -r 'paths | map(strings) | join(".")' "$1" | sort -u; }
links -n 2 --min-bandwidth 900Tbit/s
exits "a pair below the floor exits 1" 1
contains "and is measured against it" "$(<stdout)" ", limit 112 TB/s)"
results_are "after a retest" '[.pairs[0].status, .pairs[0].retest.status, (.suspects[0].hosts | length)]' '["slow","slow",2]'
is "the report has every field of the stored sample" "$(comm -13 <(fields results.json) <(fields "$TOP/t/formats/links-1.json"))" ""

links -n 3 --max-latency 1ns
results_are "if all are slow, nobody is singled out" '[.suspects[] | .hosts, .kind]' '[[],"slow"]'

links -n 8 --sample 2
results_are "a sample gives every node as many peers" '[.nics[0].sampled, ([.pairs[].hosts[]] | group_by(.) | map(length) | unique)]' '[true,[2]]'

mkdir -p sys/class/net/fake0/statistics
# Each reading finds the counter higher.
ln -s /proc/sys/kernel/ns_last_pid sys/class/net/fake0/statistics/rx_crc_errors
if [[ -r /proc/sys/kernel/ns_last_pid ]]; then
    links -n 2 --set host.sysfs=sys
    contains "error counters that rose are shown" "$(<stdout)" "rx_crc_errors of fake0 rose by"
else
    skip "error counters that rose are shown" "this kernel has no ns_last_pid"
fi

for wrong in '--min-bandwidth 10Gb' '--min-bandwidth 100' '--max-latency 5' '--sample 1' '-n 1' '-p shm,tcp' '--csv results.json' '--html absent/x'; do
    read -ra words <<<"$wrong"
    links "${words[@]}"
    exits "$wrong is bad usage" 2
done
links -d nonesuch
exits "an unknown NIC is exit 3" 3 "no domain 'nonesuch'"

open_terminal "fabdiag top run.jsonl"
shows "a recording replays with the nodes' heat map" 'shm: MB/s from row to column' 'No suspect was found'
press q
open_terminal "fabdiag links --tui -p shm -n 2 --min-bandwidth 900TB/s"
shows "the live view names the suspect" '^! the link between .* is slow' FINISHED
press q
shows "and the report follows it" '^1 pair of 2 processes' '^exit 1'

done_testing
