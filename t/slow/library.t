#!/bin/bash
# The whole scenario library has no unexplained failure, on the system's libfabric and on the newer
# one under the prefix LIBFABRIC_NEW. Providers but shm and tcp get only the smoke set, unless
# KEEP_RESULTS is set; the results then go to that folder.
new=${LIBFABRIC_NEW:+$(realpath -m -- "$LIBFABRIC_NEW")}
keep=${KEEP_RESULTS:+$(realpath -m -- "$KEEP_RESULTS")}
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"

FEWEST_PASSES=180

# run_library LABEL PROVIDER [OPTION]...
run_library() {
    local name="$2 on $1"
    local part=()
    [[ -n $keep || $2 == shm || $2 == tcp ]] || part=(-t smoke)
    run_cases -p "$2" "${@:3}" "${part[@]}"
    echo "# $name: $(tail -n 1 stdout | cut -c 3-)"
    [[ -z $keep ]] || cp results.json "$keep/$1-${2//;/-}.json"
    is "$name gives TAP that prove can read" "$(prove --norc --exec cat stdout 2>&1 | grep 'Parse errors')" ""
    has_no_unexplained_failure "$name"
    results_are "$name leaves no atomic unchecked in a pass" \
        '[.cases[] | select(.verdict == "pass" and .observed.unchecked) | .id]' '[]'
    [[ $2 == shm || $2 == tcp ]] || return 0

    local passed known total
    read -r passed known total < <(jq -r '"\(.summary.pass) \(.summary.known) \(.total)"' results.json)
    check "$name passes at least $FEWEST_PASSES cases" test "${passed:-0}" -ge "$FEWEST_PASSES"
    check "$name has at most one case in five known" test $((5 * ${known:-1})) -le "${total:-0}"
}

version=$(libfabric_version)
for provider in shm tcp sockets net 'udp;ofi_rxd'; do
    if [[ $provider == net && $version != 1.17.* ]]; then
        skip "net on $version" "later versions have merged it into tcp"
    else
        run_library "$version" "$provider"
    fi
done

# libfabric's issue 11814, which the smoke set does not reach.
if [[ $version == 1.17.* ]]; then
    run_cases -p 'udp;ofi_rxd' atomic/long-loop
    results_are "a loop of fetch-and-add crashes rxd's target" '.cases[0].defect' rxd-fetch-crashes-target
fi

if [[ -n $new ]]; then
    version=$("$FABDIAG" info --json - --libfabric "$new" | jq -r .libfabric)
    for provider in shm tcp 'tcp;ofi_rxm'; do run_library "$version" "$provider" --libfabric "$new"; done
    run_cases -p 'udp;ofi_rxd' --libfabric "$new" atomic/long-loop
    results_are "rxd on $version survives a loop of fetch-and-add" '.cases[0].verdict' pass
elif [[ ${CI:-} == true ]]; then
    fail "a newer libfabric is at hand" "set LIBFABRIC_NEW to its prefix"
else
    skip "a newer libfabric" "set LIBFABRIC_NEW to its prefix"
fi

done_testing
