#!/bin/bash
# A short, seeded pass of each libFuzzer target in t/fuzz, or of those that are named.
# With FUZZ_SECONDS set, each runs for that long instead, from a new seed.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

command -v clang >/dev/null || missing_rig "fuzzing needs clang and libclang-rt-dev"
FUZZERS=$BUILD/fuzz
capture make -C "$TOP" fuzzers FUZZ_BUILD="$FUZZERS"
exits "the targets build" 0

# frame TYPE JSON: as it travels, for a body of under 256 bytes.
frame() { perl -e 'print pack("L7", length $ARGV[1], $ARGV[0], 0, 0, 0, 0, 0), $ARGV[1]' "$@"; }

seed_scenario() { find "$TOP"/{scenarios,t/scenarios} -name '*.yaml' -size -3k -exec cp --backup=t -t "$1" {} +; }
seed_recording() { cp "$TOP"/t/formats/recording-*.jsonl "$1"; }
seed_expression() {
    grep -rhoP '(check|that|when): \K[^,}]+' "$TOP/scenarios" | split -l 1 - "$1/"
    echo -n "min(1.5GiB, -\$size << 2) % 0x1f | \$a / 2s" >"$1/mixed"
}
seed_frames() {
    frame 1 '{"event":"hold","t":1,"case":0,"data":{"held":true}}' >"$1/event"
    frame 2 '{"kind":"freeze","case":0,"group":0,"rank":1}' >"$1/intervention"
    frame 4 "$(jq -c 'select(.data.ranks?[0]) | {sample: .data}' "$TOP/t/formats/recording-1.jsonl" | head -n 1)" >"$1/sample"
    printf '\xc1\x0a\x08\1\0\0\0\0\0\0\0\x81\0\x08\0\0\0\0\2\0\0\0' >"$1/completions"
}

declare -A RUNS=([scenario]=10000 [expression]=30000 [frames]=3000 [recording]=600)
(($#)) || set -- "${!RUNS[@]}"
for target; do
    mkdir "$target"
    "seed_$target" "$target"
    length=(-seed=1 -runs="${RUNS[$target]}")
    [[ ! ${FUZZ_SECONDS:-} ]] || length=(-max_total_time="$FUZZ_SECONDS")
    capture "$FUZZERS/t/fuzz/$target" "${length[@]}" -timeout=20 -artifact_prefix="$FUZZERS/$target-" "$target"
    echo "# $target: $(grep -E '^#[0-9]+.DONE' stderr)"
    grep -v '^#' stderr | tail -n 70 >last && mv last stderr
    exits "$target" 0 "Done"
done

done_testing
