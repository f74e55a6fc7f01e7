#!/bin/bash
# How soon each limit refuses, and how checking grows below the limits. The peer is the same program
# on the library itself. Run it with `make bench` on an idle machine.
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=t/hostile.sh
. "$TOP/t/hostile.sh"

# measure LABEL ARGUMENT...
measure() {
    local start=$EPOCHREALTIME
    command time -qo peak -f %M prlimit --as=$((1 << 30)) "$FABDIAG" "${@:2}" >stdout 2>stderr
    printf '  %-26s exit %d %7.3f s %7.1f MiB\n' "$1" $? "$(jq -n "$EPOCHREALTIME - $start")" \
        "$(jq '. / 1024' peak)"
}

echo "past a limit, within 1 GiB (target: exit 2 within 1 s)"
for name in $(printf '%s\n' "${!LIMIT_OF[@]}" | sort); do measure "$name" run -p shm "$name.yaml"; done

echo "copies of the library (target: linear)"
mkdir copies
for copy in {1..100}; do
    for folder in "$TOP"/scenarios/*/; do
        tar -cC "$folder" . | tar -xC copies --transform "s,^\./\(.\),$copy-$(basename "$folder")-\1,"
    done
    [[ $copy != 1 && $copy != 10 && $copy != 100 ]] || measure "$copy" lint copies
done

echo "one scenario (target: linear)"
for count in 500 5000; do
    {
        echo steps:
        seq -f '- alloc: {rank: 0, id: b%g, size: 8}' $count
        seq -f '- recv: {rank: 0, buffer: b%g}' $count
    } >long.yaml
    measure "$((2 * count)) steps" lint long.yaml
done
