#!/bin/bash
# The options and exit codes of run.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

write_passing good.yaml
write_failing bad.yaml
printf 'steps:\n  - recv: {rank: 1, size: 8}\n' >lonely.yaml

# usage_error PART ARGUMENT...
usage_error() {
    fabdiag "${@:2}"
    exits "bad usage: fabdiag ${*:2}" 2 "$1"
}
usage_error "usage: fabdiag"
usage_error "did you mean 'run'?" rnu
usage_error "did you mean '--provider'?" run --provder shm
usage_error "needs a value" run -p
usage_error "takes no value" run --strict=yes
usage_error "--ranks takes a number" run -n 0 good.yaml
usage_error "did you mean 'tap'?" run --format tpa good.yaml
usage_error "is not between" run --time-scale 0 good.yaml
usage_error "did you mean 'run.jobs'?" run --set run.job=1 good.yaml
usage_error "'absent.yaml' is no file" run absent.yaml
usage_error absent/results.json run --json absent/results.json good.yaml
usage_error absent.yaml run --known absent.yaml good.yaml

for command in run list lint info params; do
    fabdiag "$command" --help
    is "$command has help" "$status $(head -n 1 stdout | cut -d' ' -f1-3)" "0 usage: fabdiag $command"
done
fabdiag --version
is "--version" "$(<stdout)" "fabdiag $(grep -o '[0-9][0-9.]*\.[0-9]*' "$TOP/include/fabdiag/version.h")"

fabdiag run -p nonesuch good.yaml
exits "no such provider is exit 3" 3 "no provider 'nonesuch'"
fabdiag run -p tcp -d nonesuch good.yaml
exits "so is no such domain" 3 "no domain 'nonesuch'"
fabdiag run --libfabric . good.yaml
exits "so is a folder without libfabric" 3 "there is no libfabric.so.1"
mkdir broken copy
echo rubbish >broken/libfabric.so.1
fabdiag run --libfabric broken good.yaml
exits "so is a library that does not load" 3 broken/libfabric.so.1
"$FABDIAG" run -p shm good.yaml >/dev/full 2>stderr
status=$?
exits "so is output that cannot be written" 3 "cannot write"
SLURM_STEP_NUM_TASKS=2 fabdiag run -p shm good.yaml
exits "so are tasks that cannot find each other" 3 "srun --mpi=pmi2"

run_cases -p shm,tcp good.yaml
exits "a pass is exit 0" 0
results_are "-p takes a list" '[.cases[].provider | split(";")[0]]' '["shm","tcp"]'
results_are "tcp stays on loopback" '.cases[1].domain' lo

# FI_PROVIDER keeps these off whatever hardware the machine has.
FI_PROVIDER=shm run_cases good.yaml
results_are "without -p it is libfabric's choice" '[.cases[].provider]' '["shm"]'
FI_PROVIDER=shm,sockets run_cases -p all good.yaml
results_are "-p all" '[.cases[] | .provider + " " + .verdict] | sort' '["shm pass","sockets pass"]'

cp "$(jq -r .library results.json)" copy/libfabric.so.1
run_cases -p tcp --domain lo --libfabric copy good.yaml
results_are "--libfabric and -d" '[.library, .cases[0].domain, .cases[0].verdict]' \
    "[\"$(realpath copy/libfabric.so.1)\",\"lo\",\"pass\"]"

printf 'ranks: all\nsteps:\n  - check: %s\n' "\$ranks == 6" >everyone.yaml
run_cases -p shm -n 6 everyone.yaml good.yaml
results_are "-n sizes 'ranks: all', and makes pairs for the rest" \
    '[.summary.pass, (.cases[1].groups | length)]' '[2,3]'

run_cases -p shm --set deadline.wait=100s --time-scale 0.001 --set deadline.setup=100h \
    --set deadline.watchdog=10h --set deadline.case=10h --set report.events=1 lonely.yaml
exits "a failure is exit 1" 1
results_are "--time-scale and --set" \
    '[.parameters["deadline.scale"], .cases[0].kind, (.cases[0].ranks[0].events | length)]' \
    '["0.001","timeout",1]'
printf 'watchdog: 10h\ntimeout: 200s\nsteps:\n  - recv: {rank: 1, id: never, size: 8}
  - wait: {for: never, within: 100h}\n' >endless.yaml
run_cases -p shm --time-scale 0.001 --set deadline.setup=100h endless.yaml
results_are "--time-scale scales a scenario's own timeout" '.cases[0].message | test("[0-9] ms")' true

run_cases -p shm -x bad.yaml good.yaml
exits "-x exits 1" 1
results_are "-x stops at the first failure" '[.total, .cases[].id]' '[2,"bad"]'

fabdiag run -v -p shm good.yaml
exits "-v explains the launch" 0 "bootstrap local is taken"

write_passing elsewhere.yaml 'providers: [gni]'
fabdiag run --strict -p shm elsewhere.yaml
exits "--strict refuses a run that only skips" 3

done_testing
