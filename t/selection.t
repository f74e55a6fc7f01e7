#!/bin/bash
# Case ids, and choosing cases from files and from the library; list and lint.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

# lists NAME EXPECTED ARGUMENT...
lists() {
    fabdiag list --cases "${@:3}"
    is "$1" "$(cat stdout stderr | paste -sd ' ')" "$2"
}

cat >grid.yaml <<'END'
about: Two by two.
tags: [red, green]
matrix:
  size: [8, $page_size + 1]
  how: [a, b]
steps:
  - check: $size != 77
END
write_passing single.yaml 'tags: blue'
odd="grid[size=\$page_size+1"

lists "ids have the values as written, less spaces" \
    "grid[size=8,how=a] grid[size=8,how=b] $odd,how=a] $odd,how=b] single" grid.yaml single.yaml
lists "-D replaces values" "grid[size=1KiB,how=c] grid[size=2,how=c]" -D size=1KiB,2 -Dhow=c grid.yaml
lists "--case takes one" "$odd,how=b]" --case "$odd,how=b]" grid.yaml single.yaml
lists "-t takes a tag" single -t blue grid.yaml single.yaml
lists "tags add up" "grid[size=8,how=a] single" -t blue --tag red -D size=8 -D how=a .

fabdiag list -t bleu .
exits "a misspelt tag" 2 "did you mean 'blue'?"
fabdiag list -D sise=8 .
exits "a misspelt variable" 2 "did you mean 'size'?"
fabdiag list -D size .
exits "-D without a value" 2 "NAME=VALUE"
fabdiag list --case 'grid[size=8,how=z]' .
exits "a case that is not there" 2 "none of the scenarios has the case"

run_cases -p shm -D size=76,77 --case 'grid[size=77,how=b]' .
results_are "run gives -D's value to the one case" '[.cases[] | .id, .scenario, .verdict]' \
    '["grid[size=77,how=b]","grid","fail"]'

fabdiag list grid.yaml
is "list describes" "$(<stdout)" $'grid  (4 cases; red, green)\n    Two by two.'
fabdiag list --json - grid.yaml
results_are "and writes JSON" '.scenarios[] | [.name, .tags, (.cases | length)]' \
    '["grid",["red","green"],4]' stdout

fabdiag lint .
is "lint counts" "$status $(<stdout)" "0 2 scenarios, 5 cases: no errors"
fabdiag lint -D size=1/0 grid.yaml
exits "lint looks at -D's values" 2 "division by zero"
echo 'stesp: []' | tee one.yaml >two.yaml
fabdiag lint --json - one.yaml single.yaml two.yaml
results_are "lint reports every bad file" '[.errors[] | split(" ")[0]]' \
    '["one.yaml:1:1:","two.yaml:1:1:"]' stdout
fabdiag lint
exits "the shipped library and its known defects are clean" 0

# An installation with a library of its own.
library=prefix/share/fabdiag/scenarios
mkdir -p prefix/bin prefix/share/fabdiag/data "$library"/{cancel,perf}
cp "$FABDIAG" "$BUILD/fabdiag-worker" prefix/bin/
: >prefix/share/fabdiag/data/known.yaml
FABDIAG=$SCRATCH/prefix/bin/fabdiag
write_passing "$library/cancel/posted.yaml"
write_passing "$library/cancel/long.yaml" 'tags: [slow]'
write_passing "$library/perf/latency.yaml"

lists "list shows the whole library" "cancel/long cancel/posted perf/latency"
lists "a folder by name" "cancel/long cancel/posted" cancel
lists "a scenario by name" cancel/posted cancel/posted
lists "a library file keeps its name" cancel/posted "$library/cancel/posted.yaml"
fabdiag list cancel/psoted
exits "a misspelt name" 2 "did you mean 'cancel/posted'?"
run_cases -p shm
results_are "run leaves out perf/ and slow" '[.cases[] | .id, .verdict]' '["cancel/posted","pass"]'

done_testing
