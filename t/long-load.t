#!/bin/bash
# What task 0 does alone, before a launched job runs its first case.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=t/tasks.sh
. "$TOP/t/tasks.sh"

write_passing one.yaml
echo '[]' >defects
run_job 3 run -p shm --known defects --json defects one.yaml
is "one task refuses an output that is an input" "$status $(grep -c 'would overwrite' stderr) $(<defects)" "2 1 []"

# The last file has a mistake, so that the job ends once the cases are checked.
{
    echo "matrix: {a: [$(seq -s, 40)], b: [$(seq -s, 30)]}"
    echo steps:
    yes '  - sleep: 1ms' | head -2000
} >long.yaml
echo 'steps: [slep: 1ms]' >wrong.yaml
run_job 2 run -p shm --set deadline.agent=400ms long.yaml wrong.yaml
exits "a long check of scenarios comes to its end" 2 "wrong.yaml:1"
lacks "and task 0 answers meanwhile" "$(<stderr)" "task 0"

done_testing
