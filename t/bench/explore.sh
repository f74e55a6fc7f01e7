#!/bin/bash
# How fast `explore` searches shm, and how many planted defects it finds in 30 s each. It needs
# LIBFABRIC_NEW, the prefix of libfabric 2.6, and takes half an hour. Arguments choose defects.
#
# A defect counts as found if a finding of seed 1 passes 10 times without it. The search steers away
# from the defects of tcp, which the planted provider wraps. Left out are the defects that need what
# no drawn step does: threads, a fork, a sample, ranks that share a process, or operations that share
# a context or are looked at after their endpoint has closed.
new=${LIBFABRIC_NEW:+$(realpath -m -- "$LIBFABRIC_NEW")}
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

BEYOND=(threads-share-context transmit-waits-for-sleeper fork-deadlocks deregistration-leaks
    close-orphans-sibling-receives endpoint-close-kills-regions cancel-takes-all-of-context
    close-completes-receives)

[[ -n $new ]] || skip_all "set LIBFABRIC_NEW to the prefix of libfabric 2.6"

for seed in 1 2 3; do
    (($#)) || "$FABDIAG" explore -p shm --libfabric "$new" --seed $seed --duration 10s --json - 2>/dev/null |
        jq -r '"shm: \(.summary.pass / .search_seconds | floor) passing scenarios a second"'
done

export FI_PROVIDER_PATH=$BUILD/t/planted
known_as planted >base.yaml
options=(-p planted --libfabric "$new")
defects=("$@")
# Those of atomics need another base.
(($#)) || mapfile -t defects < <(awk -F '\t' '$2 != "atomic" { print $1 }' "$FI_PROVIDER_PATH/defects.tsv" |
    grep -vxFf <(printf '%s\n' "${BEYOND[@]}"))

for defect in "${defects[@]}"; do
    PLANTED_DEFECT=$defect fabdiag explore "${options[@]}" --known base.yaml -x --duration 30s --json found.json
    file=$(jq -r '.findings[0].file // empty' found.json)
    if [[ -n $file ]] && "$FABDIAG" run "${options[@]}" --repeat 10 "$file" >/dev/null; then
        jq -r --arg name "$defect" '"\($name)\t\(.findings[0].steps) steps\t\(.search_seconds | ceil) s"' found.json
    else
        printf '%s\tmissed\t%s\n' "$defect" "$(jq -r '.findings[0].message // ""' found.json)"
    fi
done | tee table
awk -F '\t' '$2 != "missed" { found++; short += $2 + 0 <= 8 }
    END { printf "found %d of %d; %d of those in eight steps or fewer\n", found, NR, short }' table
