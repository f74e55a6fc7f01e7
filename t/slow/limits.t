#!/bin/bash
# Each limit refuses its file within 1 GiB of address space. t/bench/loader.sh has the times.
# shellcheck disable=SC2016 # the variables in quotes are those of scenarios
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

# Within the limits, yet more work than any machine does in two seconds.
{
    echo "$matrix}"
    echo steps:
    repeated 30000 $'- check: $a + $b + $c + $d >= 0\n'
} >long.yaml
for command in lint list 'run -p shm'; do
    rm -f stderr
    # shellcheck disable=SC2086 # its words
    "$FABDIAG" $command long.yaml >stdout 2>stderr &
    eventually test -s stderr
    kill -TERM $!
    wait $!
    status=$?
    exits "$command shows progress, and can be ended meanwhile" 143 "of the 10000 cases of long"
done

echo "steps: [repeat: {times: 100000, as: i, steps: [check: $(repeated 200000 '$i + ')1]}]" >wide.yaml
capped lint wide.yaml
exits "a loop of long expressions is not unrolled in full" 0

done_testing
