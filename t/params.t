#!/bin/bash
# Where parameters come from, and the listing of them and of libfabric's.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/lib.sh"

# origin NAME [OPTION]...
origin() {
    "$FABDIAG" params --json - "${@:2}" |
        jq -r --arg name "$1" '.parameters[] | select(.name == $name) | "\(.value) from \(.source)"'
}

own=$XDG_CONFIG_HOME/fabdiag/config.yaml
mkdir -p "${own%/*}"
printf '%s\n' 'run.seed: 2' 'deadline:' '  wait: 7 s' >"$own"
printf '\xef\xbb\xbf---\r\nrun: {seed: "3"}\r\n' >'named file.yaml'
is "the user's file is read" "$(origin run.seed)" "2 from $own:1"
is "with names nested or whole" "$(origin deadline.wait)" "7 s from $own:3"
is "a named file wins over it, however it was saved" "$(origin run.seed --config 'named file.yaml')" "3 from named file.yaml:2"
is "and may be named in the environment" "$(FABDIAG_CONFIG='named file.yaml' origin run.seed)" "3 from named file.yaml:2"
is "the environment wins over files" "$(FABDIAG_RUN_SEED=4 origin run.seed --config 'named file.yaml')" "4 from the environment"
is "and --set over that" "$(FABDIAG_RUN_SEED=4 origin run.seed --set run.seed=5)" "5 from --set"

write_failing bad.yaml
FI_LOG_PROV=shm FI_NOT_DEFINED=private SECRET=private run_cases -p shm bad.yaml
results_are "results record the parameters in effect" '.parameters["run.seed"]' 2
results_are "and libfabric's" .libfabric_parameters '{"FI_LOG_PROV":"shm"}'
lacks "but nothing else of the environment" "$(<results.json)" private
contains "a rerun needs no config file" "$(jq -r '.cases[0].rerun' results.json)" "--set run.seed=2"
rm "$own"

# refuses NAME TEXT MESSAGE
refuses() {
    printf '%b' "$2" >wrong.yaml
    fabdiag params --config wrong.yaml
    exits "$1" 2 "$3"
}
refuses "a misspelt name" 'run:\n  sead: 1\n' "wrong.yaml:2:3: no parameter is called 'run.sead' (see 'fabdiag params'); did you mean 'run.seed'?"
refuses "a value out of range" 'run.jobs: 65\n' "wrong.yaml:1:11: run.jobs (from this file): 65 is not between 0 and 64"
refuses "a name given twice" 'run.seed: 1\nrun: {seed: 2}\n' "wrong.yaml:2:7: run.seed is already set on line 1"
refuses "a list for a value" 'run.seed: [1]\n' "wrong.yaml:1:11:"
refuses "a file that is no map" 'run.seed=1\n' "wrong.yaml:1:1:"
fabdiag params --config absent.yaml
exits "a named file that is missing" 2 absent.yaml
printf 'view:\n  # stall: 5s\n' >empty.yaml
is "an empty section sets nothing" "$(origin run.seed --config empty.yaml)" "1 from the default"
FABDIAG_RUN_SEAD=1 fabdiag params
exits "a misspelt variable is pointed out" 0 "did you mean 'FABDIAG_RUN_SEED'?"
FABDIAG_RUN_SEAD=1 FABDIAG_OF_A_SCRIPT=1 fabdiag run -p shm bad.yaml
is "by a run too, if it is a near miss" "$(grep -c 'sets no parameter' stderr)" 1

FI_SHM_DISABLE_CMA=1 fabdiag params --json results.json
results_are "libfabric's are listed by provider, with their values" \
    '.libfabric_parameters.shm[] | select(.name == "FI_SHM_DISABLE_CMA") | [.value, .type, .help != ""]' '["1","flag",true]'
contains "in the text too" "$(<stdout)" "FI_SHM_DISABLE_CMA = 1  (from the environment"
fabdiag params -p shm --json results.json
results_are "-p chooses among them" '.libfabric_parameters | keys' '["core","shm"]'

done_testing
