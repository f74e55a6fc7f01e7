#!/bin/bash
# The library catches the defects that the planted provider can have. planted.tsv names, for each, a
# library scenario that passes on the provider without it, or "-" if the language cannot reach it.
new=${LIBFABRIC_NEW:+$(realpath -m -- "$LIBFABRIC_NEW")}
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

CATCHERS=$TOP/t/slow/planted.tsv
# The base is its native tcp, which has the fewest defects of its own.
[[ -n $new ]] || missing_rig "set LIBFABRIC_NEW to the prefix of libfabric 2.6"
export FI_PROVIDER_PATH=$BUILD/t/planted
options=(-p planted --libfabric "$new" --set deadline.wait=1s)

# That has no atomics.
base_for() { if [[ $1 == atomic/* ]]; then echo 'tcp;ofi_rxm'; else echo tcp; fi; }

mapfile -t scenarios < <(cut -f 2 "$CATCHERS" | grep -v -e '^-$' -e ^atomic/ | sort -u)
run_cases "${options[@]}" "${scenarios[@]}"
exits "without a defect, none of the scenarios fails" 0
mapfile -t scenarios < <(cut -f 2 "$CATCHERS" | grep ^atomic/ | sort -u)
PLANTED_BASE=$(base_for atomic/) run_cases "${options[@]}" "${scenarios[@]}"
exits "nor does one of those for atomics" 0
is "every defect is listed" "$(cut -f 1 "$CATCHERS" | sort)" \
    "$(cut -f 1 "$FI_PROVIDER_PATH/defects.tsv" | sort)"

while IFS=$'\t' read -r defect scenario; do
    if [[ $scenario == - ]]; then
        skip "a scenario catches $defect" "none can; see docs/testing.md"
        continue
    fi
    PLANTED_BASE=$(base_for "$scenario") PLANTED_DEFECT=$defect \
        run_cases "${options[@]}" --fail-fast "$scenario" </dev/null
    exits "$scenario catches $defect" 1
done <"$CATCHERS"

done_testing
