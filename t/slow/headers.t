#!/bin/bash
# The worker builds against the headers of other libfabrics, and runs on each: those under the
# prefixes that are given, or else under LIBFABRIC_OLD. conda-forge's 2.x comes without headers.
(($#)) || set -- "${LIBFABRIC_OLD:-.}"
mapfile -t prefixes < <(realpath -m -- "$@")
# shellcheck source=t/lib.sh
. "$(dirname "$0")/../lib.sh"
unset MAKEFLAGS

for prefix in "${prefixes[@]}"; do
    [[ -e $prefix/include/rdma/fabric.h ]] || missing_rig "set LIBFABRIC_OLD to a prefix with headers"
    rm -rf build
    capture make -sC "$TOP" BUILD="$SCRATCH/build" CFLAGS=-O0 WERROR=-Werror FABRIC_CFLAGS="-I$prefix/include" \
        FABRIC_LIBS="-L$prefix/lib -lfabric" "$SCRATCH"/build/{fabdiag-worker,share}
    exits "it builds against ${prefix##*/}" 0
    cp "$FABDIAG" build/
    capture build/fabdiag run -p tcp cancel/posted-receive --strict --json results.json
    exits "and passes a scenario" 0
    contains "on that library" "$(jq -r .library results.json)" "$prefix/"
done

done_testing
