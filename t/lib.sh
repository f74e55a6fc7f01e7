# shellcheck shell=bash
# What the test scripts share. Sourcing this moves into a scratch folder, which is removed at exit.
# A script ends with `done_testing`, so one that dies early has no plan and fails.

set -u
TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=$(realpath -m -- "${BUILD:-$TOP/build}")
FABDIAG=$BUILD/fabdiag
# shellcheck disable=SC2034 # for the scripts
SCENARIOS=$TOP/t/scenarios

if [[ ! -x $FABDIAG ]]; then
    echo "Bail out! there is no $FABDIAG; run 'make test-programs', or set BUILD"
    exit 1
fi

# The caller's settings, or the job that the caller is in, would change what the tests see.
unset MPI_LOCALNRANKS ALPS_APP_PE
unset NO_COLOR "${!FABDIAG_@}" "${!FI_@}" "${!PMI_@}" "${!PMIX_@}" "${!OMPI_@}" "${!FLUX_@}" "${!PALS_@}" "${!SLURM_@}" "${!STRICT_@}"
unset "${!GNI_DOUBLE_@}" CUDA_VISIBLE_DEVICES
export LC_ALL=C

test_count=0
failure_count=0
status=0
exit_hooks=()
SCRATCH=$(mktemp -d "${TMPDIR:-/tmp}/fabdiag-test.XXXXXX") || exit 1

# at_exit FUNCTION
at_exit() { exit_hooks+=("$1"); }

clean_up() {
    local hook
    for hook in "${exit_hooks[@]}"; do "$hook"; done
    cd / && rm -rf -- "$SCRATCH"
}
trap clean_up EXIT
trap 'exit 130' INT
trap 'exit 143' TERM
cd "$SCRATCH" || exit 1
export XDG_STATE_HOME=$SCRATCH/state # where run files go
export XDG_CONFIG_HOME=$SCRATCH/config

# --- TAP ---

diagnose() { printf '%s\n' "$@" | sed 's/^/#   /' >&2; }

pass() { echo "ok $((++test_count)) - ${1//#/\\#}"; }

# fail NAME [DETAIL]...
fail() {
    echo "not ok $((++test_count)) - ${1//#/\\#}"
    failure_count=$((failure_count + 1))
    diagnose "${0##*/}: failed: $1" "${@:2}"
}

# skip NAME REASON
skip() { echo "ok $((++test_count)) - $1 # SKIP $2"; }

skip_all() {
    echo "1..0 # SKIP $1"
    exit 0
}

# missing_rig REASON: on a developer's machine a skip, but CI has to run everything.
missing_rig() {
    [[ ${CI:-} == true ]] || skip_all "$1"
    fail "the rig is at hand" "$1"
    done_testing
    exit 1
}

# missing_part NAME REASON: the same, where the rest of the suite can still run.
missing_part() { if [[ ${CI:-} == true ]]; then fail "$1" "$2"; else skip "$1" "$2"; fi; }

done_testing() {
    echo "1..$test_count"
    ((failure_count == 0))
}

# check NAME COMMAND...
check() {
    if "${@:2}"; then pass "$1"; else fail "$1" "false: ${*:2}"; fi
}

# is NAME GOT EXPECTED
is() {
    if [[ $2 == "$3" ]]; then pass "$1"; else fail "$1" "expected: $3" "     got: $2"; fi
}

# contains NAME TEXT PART
contains() {
    if [[ $2 == *"$3"* ]]; then pass "$1"; else fail "$1" "expected: $3" "      in: $2"; fi
}

# lacks NAME TEXT PART
lacks() {
    if [[ -n $2 && $2 != *"$3"* ]]; then pass "$1"; else fail "$1" "unwanted: $3" "in: $2"; fi
}

# --- Running ---

# capture COMMAND...: sets status, and writes the files stdout and stderr.
capture() {
    "$@" >stdout 2>stderr
    status=$?
}

fabdiag() { capture "$FABDIAG" "$@"; }

# run_cases ARGUMENT...: `fabdiag run`, with the results in results.json.
run_cases() {
    rm -f results.json
    fabdiag run --json results.json "$@"
}

# exits NAME CODE [PART]: of the last command, whose standard error must contain PART.
exits() {
    if [[ $status == "$2" && $(<stderr) == *"${3:-}"* ]]; then
        pass "$1"
    else
        fail "$1" "expected: exit $2 ${3:-}" "     got: exit $status $(<stderr)" "$(tail -n 8 stdout)"
    fi
}

# results_are NAME FILTER EXPECTED [FILE]: compares jq's compact output, with strings unquoted.
results_are() { is "$1" "$(jq -cr "$2" "${4:-results.json}" 2>&1)" "$3"; }

# eventually COMMAND...: the limit only keeps a broken test from running for ever.
eventually() {
    local limit=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < limit)) || return 1
        sleep 0.02
    done
}

libfabric_version() { "$FABDIAG" info --json - | jq -r .libfabric; }

# --- Scenarios ---

# write_passing FILE [KEYS], write_failing FILE [KEYS]: the least that has that verdict.
write_passing() {
    cat >"$1" <<END
steps:
  - recv: {rank: 1, size: 8, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
${2:-}
END
}

write_failing() {
    cat >"$1" <<END
steps:
  - recv: {rank: 1, id: incoming, size: 8, tag: 1}
  - send: {rank: 0, to: 1, size: 8, tag: 1}
  - wait: {for: incoming, expect: FI_ECANCELED}
${2:-}
END
}

# each_case_passes LABEL: one test for each case in results.json.
each_case_passes() {
    local name verdict message count=0
    while IFS=$'\t' read -r name verdict message; do
        count=$((count + 1))
        if [[ $verdict == pass ]]; then
            pass "$name $1"
        else
            fail "$name $1" "$verdict: $message"
        fi
    done < <(jq -r '.cases[] | ["\(.id) on \(.provider)", .verdict, .message] | @tsv' results.json)
    results_are "every case ran $1" .total "$count"
    exits "the run exits 0 $1" 0
}

# has_no_unexplained_failure NAME: of the last run. A provider's race needs a `flaky` entry.
has_no_unexplained_failure() {
    local name="$1 has no unexplained failure"
    local describe='.cases[] | select(.verdict == "fail") | "\(.id): \(.kind): \(.message)"'
    if [[ $status == 0 ]]; then
        pass "$name"
    else
        fail "$name" "exit $status $(<stderr)" "$(jq -r "$describe" results.json)"
    fi
}

# --- Lists of known defects ---

# known_as PROVIDER: the defects of tcp, for a double that wraps it.
known_as() {
    awk -v RS= -v ORS='\n\n' -v name="$1" \
        'sub(/ provider: tcp\n/, " provider: " name "\n") && sub(/- id: /, "&" name "-")' "$TOP/data/known.yaml"
}

# known_without ID: all, but with no trigger that keeps `explore` from that one.
known_without() { perl -00 -pe "s/^  triggers: .*\n//m if /^- id: $1\n/m" "$TOP/data/known.yaml"; }

# --- Processes ---
# A run in a session of its own can be told from every other on the machine, orphans included.

# session_processes SESSION: zombies are left out, since a container may have nobody to reap them.
session_processes() { ps -o pid=,stat= -s "$1" | awk '$2 !~ /^Z/ { print $1 }'; }

# shm_files FOLDER PID...: the files that the shm provider made for these processes.
shm_files() {
    local pid
    for pid in "${@:2}"; do compgen -G "$1/$pid:*"; done
    return 0
}
