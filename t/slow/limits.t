#!/bin/bash
# Each limit refuses its file within 1 GiB of address space. t/bench/loader.sh has the times.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/hostile.sh
. "$TOP/t/hostile.sh"

capped() { capture prlimit --as=$((1 << 30)) "$FABDIAG" "$@"; }

for name in "${!LIMIT_OF[@]}"; do
    capped run -p shm "$name.yaml"
    exits "$name" 2 "${LIMIT_OF[$name]}"
    contains "$name has its place" "$(<stderr)" "$name.yaml:"
done

capped lint --known alias-bomb.yaml
exits "a list of defects has the same limits" 2 "100,000 nodes"
capped params --config text-bomb.yaml
exits "and a config file" 2 "4 MiB of text"
capped compare "$TOP"/t/formats/results-1.json{,}
exits "results are read within the cap" 0
capped compare deep.yaml deep.yaml
exits "and deep ones refused" 2 "deep.yaml:1:"

done_testing
