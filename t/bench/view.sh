#!/bin/bash
# What the live view costs. Run it with `make bench` on an idle machine.
#
# A stream's peer is the same stream with nobody watching, in turns. A redraw is timed as the CPU
# time of `top` in a terminal of 200x50, from a key that moves on by one sample to the new screen.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/tmux.sh
. "$TOP/t/tmux.sh"

ROUNDS=${ROUNDS:-15}
SAMPLES=20

quartiles() { sort -g | awk '{ v[NR] = $1 } END { printf "median %.3f, quartiles %.3f to %.3f", v[int((NR + 1) / 2)], v[int((NR + 3) / 4)], v[int((3 * NR + 3) / 4)] }'; }

# stream_rate PROVIDER [OPTION]: nothing polls the terminal meanwhile, as that would cost more.
stream_rate() {
    rm -f results.json
    open_terminal "fabdiag run ${2:-} -p $1 --json results.json stream.yaml"
    sleep 3
    eventually grep -qs '"defects"' results.json # which only a run that has ended has
    press q
    jq .cases[0].measures.flow.messages_per_s results.json
}

measure_stream() {
    local round alone watched
    for ((round = 0; round < ROUNDS; round++)); do
        ((round % 2)) || alone=$(stream_rate "$1")
        watched=$(stream_rate "$1" --tui)
        ((round % 2 == 0)) || alone=$(stream_rate "$1")
        awk "BEGIN { print $watched / $alone }"
    done | quartiles
}

# A real sample's ranks, copied until there are so many.
multiply_recording() {
    jq -c --slurp --argjson ranks "$1" --argjson samples "$SAMPLES" '
        (map(select(.event == "sample" and (.data.ranks | length) == 2)) | .[length / 2 | floor]) as $sample
        | (.[] | select(.event | . == null or IN("run_started", "cases_planned", "case_started"))),
          (range(1; $samples + 2) as $second | $sample | .t = $second | .data.totals.ranks = $ranks
           | .data.ranks = [range($ranks) as $rank | $sample.data.ranks[$rank % 2]
               | .[2] = $rank | .[3] = "n\($rank / 16 | floor)" | .[10] = ($rank * 7919 * $second) % 100003
               | .[21] = [$rank, ($rank + 1) % $ranks, .[10], 1000000]
               | if $rank >= 32 then .[22] = null else . end])' real.jsonl
}

cpu_ns() { cut -d ' ' -f 1 "/proc/$1/schedstat"; }

# measure_redraw FILE KEY...
measure_redraw() {
    local second before viewer
    open_terminal "fabdiag top $1"
    terminal resize-window -x 200 -y 50
    eventually screen_matches 'replay x1'
    press s g s "${@:2}"
    eventually screen_matches '0:01/.* paused'
    viewer=$(foreground_process)
    for ((second = 2; second <= SAMPLES; second++)); do
        before=$(cpu_ns "$viewer")
        press s
        eventually screen_matches "0:0?$second/"
        sleep 0.05
        awk "BEGIN { print ($(cpu_ns "$viewer") - $before) / 1e6 }"
    done | quartiles
}

echo 'steps: [stream: {id: flow, rank: 0, to: 1, size: 64, duration: 2s}]' >stream.yaml
echo "A stream's rate with the view attached, over its rate without; $ROUNDS pairs (target 0.98)"
for provider in shm tcp; do echo "  $provider: $(measure_stream $provider)"; done

echo "A redraw, in ms (target 50 for 4096 ranks)"
"$FABDIAG" run -p shm --record real.jsonl stream.yaml >/dev/null
for ranks in 16 4096; do
    multiply_recording $ranks >big.jsonl
    echo "  $ranks ranks, sorted by rate: $(measure_redraw big.jsonl '>' '>' '>' '>' '>')"
    echo "  $ranks ranks, heat map: $(measure_redraw big.jsonl 4)"
done
